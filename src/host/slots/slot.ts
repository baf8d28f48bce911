import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FileChange } from "../../core/changes.ts";
import { holdsSecret } from "../../core/inspection/faults.ts";
import { readChanges } from "../git/changes.ts";
import { Git } from "../git/git.ts";
import { changeRefs, type Repository } from "../git/repository.ts";
import { holdTree } from "../git/trees.ts";
import { endOrphans, identify } from "../identity.ts";
import type { Lease } from "../lease.ts";
import { readJson } from "../outsiders.ts";
import { findSecret } from "../secrets.ts";
import { type Blueprint, buildGitFolder, copyFiles } from "./blueprint.ts";

import type { SetupOutput } from "./outputs.ts";

export interface SlotRecord {
  /** Whose edits are in the folder, and so must be saved before it is reset. */
  holder?: { ref: string; base: string };
  setup?: SetupOutput & {
    key: string;
    /** Absent when set-up has to run again, though its output may stay. */
    commit?: string;

    /** The git config as set-up left it: husky, for one, sets the path of its hooks there. */
    config: string;
    teardown: string[];
  };
}

export interface SlotPlace {
  name: string;
  number: number;
  folder: string;
  /** Beside the checkout, out of the reach of `git clean`. */
  state: string;
  /** Names the process at work in the slot. */
  processFile: string;
}

export function recordOf(place: SlotPlace): SlotRecord {
  return readJson(join(place.state, "slot.json")) ?? {};
}

function ignorePattern(path: string): string {
  return `/${path.replace(/[\\*?[ !#]/g, "\\$&")}`;
}

/** A leased checkout in which an agent or a check works. */
export class Slot {
  readonly folder: string;
  readonly git: Git;
  readonly env: NodeJS.ProcessEnv;
  record: SlotRecord;
  /** The run's base branch, which in the slot names the commit that the work starts from. */
  branch?: string;
  private readonly gitFolder: string;

  constructor(
    readonly place: SlotPlace,
    readonly repository: Repository,
    readonly blueprint: Blueprint,
    env: NodeJS.ProcessEnv,
    private readonly lease: Lease,
  ) {
    this.folder = place.folder;
    this.gitFolder = join(place.folder, ".git");
    // If an agent removes the slot's git folder, git must not find some repository above it.
    this.env = { ...env, GIT_CEILING_DIRECTORIES: dirname(place.folder) };
    this.git = new Git(place.folder, this.env, ["core.fsync=none", "checkout.workers=0"]);
    this.record = recordOf(place);
  }

  remember(change: Partial<SlotRecord>): void {
    this.record = { ...this.record, ...change };
    const path = join(this.place.state, "slot.json");
    writeFileSync(`${path}.new`, JSON.stringify(this.record));
    renameSync(`${path}.new`, path);
  }

  /** Set-up has to run again, though its output may stay. */
  expireSetup(): void {
    const { setup } = this.record;
    if (setup) this.remember({ setup: { ...setup, commit: undefined } });
  }

  readonly onProcess = (pid: number): void => {
    writeFileSync(this.place.processFile, JSON.stringify(identify(pid) ?? null));
  };

  /** What a killed owner left running could still write here. */
  async endLeftovers(): Promise<void> {
    const leftover = readJson<Parameters<typeof endOrphans>[0]>(this.place.processFile);
    if (leftover) await endOrphans(leftover);
  }

  release(): void {
    rmSync(this.place.processFile, { force: true });
    this.lease.release();
  }

  /** Makes the folder exactly `tree`, on top of `commit`, plus set-up's output, caches and included files. */
  async reset(commit: string, caches: string[], tree = commit): Promise<void> {
    await this.rescue();
    try {
      await this.checkOut(commit, caches, tree);
    } catch {
      // Nothing in it is unsaved, so a broken slot is simply made again.
      await this.discard();
      await this.checkOut(commit, caches, tree);
    }
  }

  async discard(): Promise<void> {
    this.remember({ setup: undefined });
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 });
    rmSync(this.savedIndex, { force: true });
  }

  private async checkOut(commit: string, caches: string[], tree: string): Promise<void> {
    const used = existsSync(this.folder);
    this.mendGitFolder(commit);
    await this.restoreTracked(tree);
    const kept = [...(this.record.setup?.outputs.map(ignorePattern) ?? []), ...caches];
    if (used) await this.git.call(["clean", "-ffdxq", ...kept.map((pattern) => `--exclude=${pattern}`)]);
    for (const name of this.record.setup?.folders ?? [])
      mkdirSync(join(this.folder, name), { recursive: true });
    copyFiles(
      this.blueprint.included.map((name) => [join(this.repository.root, name), join(this.folder, name)]),
    );
  }

  async restoreTracked(tree: string): Promise<void> {
    await this.git.call(["read-tree", "-u", "--reset", tree]);
    // Git replaces the index and never edits it, so a link keeps this one, times included.
    rmSync(this.savedIndex, { force: true });
    linkSync(join(this.gitFolder, "index"), this.savedIndex);
  }

  private get savedIndex(): string {
    return join(this.place.state, "index");
  }

  /** Undoes whatever was done to the slot's git state: only the files in the folder count as work. */
  mendGitFolder(head: string): void {
    const { setup } = this.record;
    const unshared = [...(setup?.outputs ?? []), ...this.blueprint.included].map(ignorePattern);
    buildGitFolder(this.gitFolder, this.blueprint, {
      HEAD: `${head}\n`,
      config: setup?.key.startsWith(this.blueprint.stamp) ? setup.config : undefined,
      "info/exclude": [this.blueprint.files.get("info/exclude") ?? "", ...unshared, ""].join("\n"),
      ...(this.branch && { [`refs/heads/${this.branch}`]: `${head}\n` }),
    });
    const index = join(this.gitFolder, "index");
    rmSync(index, { force: true });
    if (existsSync(this.savedIndex)) linkSync(this.savedIndex, index);
  }

  readGitFile(name: string): string {
    return readFileSync(join(this.gitFolder, name), "utf8");
  }

  /** Stages all that is in the folder on top of `base`. Returns git's complaint about what it could not add. */
  async stage(base: string, evenIfIgnored: string[] = []): Promise<string | undefined> {
    // A folder that is gone holds no work. It must not read as the deletion of every file.
    if (!existsSync(this.folder)) {
      await this.discard();
      await this.checkOut(base, [], base);
    }
    this.mendGitFolder(base);
    const { exit, stderr } = await this.git.call(
      ["add", "--all", "--ignore-errors", "--no-warn-embedded-repo"],
      { allow: [1] },
    );
    const { included } = this.blueprint;
    if (evenIfIgnored.length > 0)
      await this.git.call(["update-index", "--add", "-z", "--stdin"], {
        input: `${evenIfIgnored.join("\0")}\0`,
      });
    if (included.length > 0)
      await this.git.call(["update-index", "--force-remove", "-z", "--stdin"], {
        input: `${included.join("\0")}\0`,
      });
    return exit === 0 ? undefined : stderr.trim();
  }

  /** Commits what is staged, with no hook and no signature. */
  async snapshot(base: string): Promise<string> {
    return holdTree(this.git, await this.git.text(["write-tree"]), base);
  }

  readonly findSecret = (line: string): string | undefined =>
    findSecret(line) ??
    (this.blueprint.redact(line) !== line && !line.includes("KEY-----")
      ? "a value from the environment"
      : undefined);

  /** Keeps a commit under a ref in the user's repository, less any file to which it adds a secret. */
  async save(ref: string, base: string, commit: string, changes: FileChange[]): Promise<string | undefined> {
    const secret = changes.filter((change) => holdsSecret(change, this.findSecret));
    if (secret.length === changes.length) return undefined;
    let kept = commit;
    if (secret.length > 0) {
      const paths = secret.flatMap(({ path, from }) => [path, from ?? path]);
      await this.git.call(["reset", "-q", base, "--pathspec-from-file=-", "--pathspec-file-nul"], {
        input: paths.join("\0"),
      });
      kept = await this.snapshot(base);
    }
    // Unlike a fetch, this costs the same however many refs the repository has.
    const pack = await this.git.call(["pack-objects", "--revs", "--stdout", "--quiet", "--window=0"], {
      input: `${kept}\n^${base}\n`,
    });
    await this.repository.git.call(["unpack-objects", "-q"], { input: pack.bytes });
    await changeRefs(this.repository.git, [{ ref, to: kept }]);
    return kept;
  }

  /** Saves the edits of a step that was cut short, under that step's ref. */
  async rescue(): Promise<void> {
    const { holder } = this.record;
    if (!holder) return;
    if (existsSync(this.folder)) {
      try {
        await this.stage(holder.base);
        const commit = await this.snapshot(holder.base);
        await this.save(
          holder.ref,
          holder.base,
          commit,
          await readChanges(this.git, holder.base, commit, () => false),
        );
      } catch (error) {
        // With its base gone the edits cannot become a commit. They are set aside, never deleted.
        if (await this.repository.git.resolve(`${holder.base}^{commit}`)) throw error;
        mkdirSync(`${this.place.state}/unsaved`, { recursive: true });
        renameSync(this.folder, `${this.place.state}/unsaved/${Date.now()}`);
        await this.discard();
      }
    }
    // The agent may have installed anything.
    this.expireSetup();
    this.remember({ holder: undefined });
  }
}
