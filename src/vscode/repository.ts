import { t } from "@vscode/l10n";
import { messageOf } from "../core/errors.ts";
import type { RunView } from "../core/views/types.ts";
import type { Project } from "../engine/api.ts";
import type { Output } from "./output.ts";
import { Pacer } from "./pacer.ts";

/** The least time between two reads. Agents report many times a second, and a person needs far fewer pictures. */
const GAP_MS = { news: 40, activity: 250 };

/** A context warning lapses with time alone, which no change announces. */
const WARNING_MS = 10_000;

/** One repository's runs as last seen, kept fresh whoever drives them. */
export class Repository {
  /** Newest first. A run that did not change keeps its object. */
  runs: RunView[] = [];
  unreadable: { run: string; reason: string }[] = [];

  private readonly stale = new Set<string>();
  private readonly unwatch: () => void;
  private readonly pacer = new Pacer(() => this.inTurn(() => this.readStale()));
  private warningTimer: NodeJS.Timeout | undefined;
  private reading: Promise<void> = Promise.resolve();

  constructor(
    readonly project: Project,
    private readonly output: Output,
    private readonly changed: () => void,
  ) {
    this.unwatch = project.watch(({ run, entries }) => {
      output.record(entries);
      this.stale.add(run);
      this.pacer.request(entries.length > 0 ? GAP_MS.news : GAP_MS.activity);
    });
  }

  /** Reads the named runs again, or all. */
  refresh(runs?: string[]): Promise<void> {
    return this.inTurn(() => (runs ? this.readSome(runs) : this.readAll()));
  }

  dispose(): void {
    this.unwatch();
    this.stale.clear();
    this.pacer.dispose();
    clearTimeout(this.warningTimer);
  }

  /** Reads go in turn, so an old picture never replaces a newer one. */
  private inTurn(read: () => Promise<void>): Promise<void> {
    this.reading = this.reading
      .then(read)
      .then(this.changed)
      .then(() => this.watchWarnings())
      .catch((error) =>
        this.output.write(t`Cannot read the runs of ${this.project.root}: ${messageOf(error)}`, "error"),
      );
    return this.reading;
  }

  private watchWarnings(): void {
    clearTimeout(this.warningTimer);
    const runs = this.runs.filter((view) => view.contextWarning).map((view) => view.run);
    if (runs.length > 0) this.warningTimer = setTimeout(() => void this.refresh(runs), WARNING_MS);
  }

  private readStale(): Promise<void> {
    const runs = [...this.stale];
    this.stale.clear();
    return this.readSome(runs);
  }

  private async readSome(runs: string[]): Promise<void> {
    const fresh = await Promise.all(runs.map((run) => this.project.view(run))).catch(() => undefined);
    // One is gone or damaged, and the list says which.
    if (!fresh) return this.readAll();
    const others = this.runs.filter((view) => !runs.includes(view.run));
    this.runs = [...fresh, ...others].sort((one, other) => other.createdAt - one.createdAt);
    this.unreadable = this.unreadable.filter(({ run }) => !runs.includes(run));
  }

  private async readAll(): Promise<void> {
    ({ runs: this.runs, unreadable: this.unreadable } = await this.project.list());
  }
}
