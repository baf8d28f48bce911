import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./git/repository.ts";

/** Where one run's files and refs are. */
export class RunFolder {
  readonly path: string;
  readonly journal: string;
  readonly lock: string;
  readonly inbox: string;
  readonly logs: string;
  readonly activity: string;
  /** Names a move of the user's checkout while it is under way. */
  readonly moving: string;
  /** Holds a number above those of earlier runs, so that finding the latest run reads no journal. */
  readonly created: string;
  /** Copies of the project's convention files. */
  readonly context: string;
  /** In the user's checkout, for people to read. */
  readonly documents: string;
  /** The plan, where Stepwell wrote it. */
  readonly plan: string;
  readonly refs: string;

  constructor(
    readonly repository: Repository,
    readonly run: string,
  ) {
    this.path = join(runsFolder(repository), run);
    this.journal = join(this.path, "journal.jsonl");
    this.lock = join(this.path, "lock");
    this.inbox = join(this.path, "inbox");
    this.logs = join(this.path, "logs");
    this.activity = join(this.path, "activity.json");
    this.moving = join(this.path, "moving.json");
    this.created = join(this.path, "created");
    this.context = join(this.path, "context");
    this.documents = join(repository.root, ".stepwell", "runs", run);
    this.plan = join(this.documents, "plan.md");
    this.refs = `refs/stepwell/${run}`;
  }

  get rank(): number {
    return (existsSync(this.created) && Number(readFileSync(this.created, "utf8"))) || 0;
  }

  log(name: string): string {
    return join(this.logs, `${name}.log`);
  }

  /** A copy of the plan's files as they were when they had this digest. */
  planCopy(digest: string): string {
    return join(this.path, "plans", digest.slice(0, 16));
  }

  workRef(unitSerial: number, step: string): string {
    return `${this.refs}/work/${unitSerial}/${step}`;
  }
}

export function runsFolder(repository: Repository): string {
  return join(repository.store, "runs");
}

/** Newest first. A folder with no journal is a creation that was cut short, and no run. */
export function listRunFolders(repository: Repository): RunFolder[] {
  const names = existsSync(runsFolder(repository)) ? readdirSync(runsFolder(repository)) : [];
  return names
    .map((name) => new RunFolder(repository, name))
    .filter((folder) => existsSync(folder.journal))
    .map((folder) => ({ folder, rank: folder.rank }))
    .sort((one, other) => other.rank - one.rank)
    .map(({ folder }) => folder);
}
