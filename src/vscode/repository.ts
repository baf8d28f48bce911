import { messageOf } from "../core/errors.ts";
import type { RunView } from "../core/views/types.ts";
import type { Project } from "../engine/api.ts";
import type { Output } from "./output.ts";

/** Agents report many times a second; a person needs far fewer pictures than that. */
const REFRESH_MS = 200;

/** A context warning lapses with time alone, which no change announces. */
const WARNING_MS = 10_000;

/** One project's runs as last seen, kept fresh whoever drives them. */
export class Repository {
  /** Newest first. A run that did not change keeps its object. */
  runs: RunView[] = [];
  unreadable: { run: string; reason: string }[] = [];

  private readonly stale = new Set<string>();
  private readonly unwatch: () => void;
  private timer: NodeJS.Timeout | undefined;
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
      this.timer ??= setTimeout(() => void this.refreshStale(), REFRESH_MS);
    });
  }

  /** Reads the named runs again, or all. Reads go in turn, so an old picture never replaces a newer one. */
  refresh(runs?: string[]): Promise<void> {
    this.reading = this.reading
      .then(() => (runs ? this.readSome(runs).catch(() => this.readAll()) : this.readAll()))
      .then(this.changed)
      .then(() => this.watchWarnings())
      .catch((error) =>
        this.output.write(`Cannot read the runs of ${this.project.root}: ${messageOf(error)}`),
      );
    return this.reading;
  }

  dispose(): void {
    this.unwatch();
    this.stale.clear();
    clearTimeout(this.timer);
    clearTimeout(this.warningTimer);
  }

  private watchWarnings(): void {
    clearTimeout(this.warningTimer);
    const runs = this.runs.filter((view) => view.contextWarning).map((view) => view.run);
    if (runs.length > 0) this.warningTimer = setTimeout(() => void this.refresh(runs), WARNING_MS);
  }

  private async refreshStale(): Promise<void> {
    const runs = [...this.stale];
    this.stale.clear();
    await this.refresh(runs);
    this.timer = this.stale.size > 0 ? setTimeout(() => void this.refreshStale(), REFRESH_MS) : undefined;
  }

  private async readSome(runs: string[]): Promise<void> {
    const fresh = await Promise.all(runs.map((run) => this.project.view(run)));
    const others = this.runs.filter((view) => !runs.includes(view.run));
    this.runs = [...fresh, ...others].sort((one, other) => other.createdAt - one.createdAt);
    this.unreadable = this.unreadable.filter(({ run }) => !runs.includes(run));
  }

  private async readAll(): Promise<void> {
    ({ runs: this.runs, unreadable: this.unreadable } = await this.project.list());
  }
}
