import { UserError } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import type { Entry } from "../core/views/types.ts";
import type { Repository } from "../host/git/repository.ts";
import { listRunFolders, type RunFolder } from "../host/run-folder.ts";
import { Ledger } from "./ledger.ts";

/** A repository's runs. Each has one ledger, which reads on from where it was. */
export class Ledgers {
  private readonly byRun = new Map<string, Ledger>();

  constructor(
    private readonly repository: Repository,
    private readonly announce: (run: string, entries: Entry[]) => void,
  ) {}

  at(folder: RunFolder): Ledger {
    const ledger =
      this.byRun.get(folder.run) ?? new Ledger(folder, (entries) => this.announce(folder.run, entries));
    this.byRun.set(folder.run, ledger);
    return ledger;
  }

  /** With no `run`, the latest. */
  of(run?: string): Ledger {
    const known = this.byRun.get(run ?? "");
    if (known) return known;
    const folders = listRunFolders(this.repository);
    const folder = run === undefined ? folders[0] : folders.find((each) => each.run === run);
    if (folder) return this.at(folder);
    if (folders.length === 0)
      throw new UserError("This repository has no runs yet. Start one by running a plan.");
    throw new UserError(
      `There is no run “${oneLine(run ?? "", 60)}”. The runs are ${some(
        folders.map((each) => each.run),
        10,
      )}.`,
    );
  }

  /** The latest run of the project in that subfolder, if it has any. */
  async latestIn(subfolder: string | undefined): Promise<string | undefined> {
    for (const folder of subfolder ? listRunFolders(this.repository) : [])
      if (await this.at(folder).read(({ settings }) => settings.subfolder === subfolder)) return folder.run;
    return undefined;
  }

  state(run?: string): Promise<State> {
    return this.of(run).read((state) => state);
  }

  /** One unreadable journal must not stop the other runs. */
  async states(except?: string): Promise<State[]> {
    const folders = listRunFolders(this.repository).filter((folder) => folder.run !== except);
    const states = await Promise.all(
      folders.map((folder) =>
        this.at(folder)
          .read((state) => state)
          .catch(() => []),
      ),
    );
    return states.flat();
  }
}
