import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../core/errors.ts";
import { hasCode } from "../error-code.ts";
import { killTree } from "../kill-tree.ts";
import { ownTurn } from "../own-turn.ts";

const LARGEST_OUTPUT = 256 * 2 ** 20;

/** Housekeeping runs no hook and starts nothing in the background, and what it writes survives a power cut. */
const HOUSEKEEPING = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.longpaths=true",
  "gc.auto=0",
  "maintenance.auto=false",
  "log.showSignature=false",
  "color.ui=false",
  "color.grep=false",
  "i18n.commitEncoding=UTF-8",
  "i18n.logOutputEncoding=UTF-8",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** Git speaks English, since its words are matched and passed on. It refuses literal pathspecs beside any other kind. */
const VARIABLES = {
  LANGUAGE: "en",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** For an index that is not the user's: whole, in one file, and blind to no edit. */
export const PLAIN_INDEX = [
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "core.safecrlf=false",
  "index.version=2",
];

export interface GitCall {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  /** Exit statuses besides 0 that are answers, not errors. */
  allow?: number[];
  /** For a call that may wait on a person or a server. Ends git and all that it started. */
  signal?: AbortSignal;
}

export interface GitResult {
  exit: number;
  bytes: Buffer;
  stderr: string;
}

export class GitError extends Error {}

/** Git's plumbing in one folder. A bare spawn, since simple-git waits 50 ms whenever git prints nothing. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: NodeJS.ProcessEnv,
    private readonly settings: string[] = [],
  ) {}

  async call(args: string[], { input, ...options }: GitCall = {}): Promise<GitResult> {
    await ownTurn();
    options.signal?.throwIfAborted();
    const { child, ended } = this.start(args, { ...options, piped: input !== undefined });
    child.stdin?.end(input);
    return ended;
  }

  /** For a git that is given its input bit by bit. */
  start(
    args: string[],
    { piped, env, allow = [], signal }: Omit<GitCall, "input"> & { piped: boolean },
  ): { child: ChildProcess; ended: Promise<GitResult> } {
    const child = spawn(
      "git",
      ["-C", this.cwd, ...HOUSEKEEPING, ...this.settings.flatMap((each) => ["-c", each]), ...args],
      {
        // Windows looks for a program in this folder first, and a project may hold a git.exe.
        cwd: dirname(process.execPath),
        env: { ...this.env, ...VARIABLES, ...env },
        stdio: [piped ? "pipe" : "ignore", "pipe", "pipe"],
        windowsHide: true,
      },
    );
    const ended = new Promise<GitResult>((resolve, reject) => {
      const end = (): void => void killTree(child.pid ?? 0).finally(() => reject(signal?.reason));
      signal?.addEventListener("abort", end);
      const chunks: Buffer[] = [];
      let size = 0;
      let stderr = "";
      child.stdout?.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size <= LARGEST_OUTPUT) chunks.push(chunk);
        else child.kill();
      });
      child.stderr?.setEncoding("utf8").on("data", (text: string) => {
        stderr = (stderr + text).slice(-8000);
      });
      // If git stops reading, its exit status says why.
      child.stdin?.on("error", () => {});
      child.on("error", (error) => {
        const missing = new UserError(
          "Could not start git. Install git 2.38 or later, and put it on the PATH.",
        );
        reject(hasCode(error, "ENOENT", "ENOTDIR") ? missing : error);
      });
      child.on("close", (exit) => {
        signal?.removeEventListener("abort", end);
        if (signal?.aborted) return;
        if (exit === 128 && !existsSync(this.cwd))
          reject(
            new GitError(`The folder ${this.cwd} does not exist. If it has moved, open it where it is now.`),
          );
        else if (size > LARGEST_OUTPUT)
          reject(
            new GitError(`git ${args[0]} gave more than 256 MB, which is more than one change may hold.`),
          );
        else if (exit === 0 || allow.includes(exit ?? -1))
          resolve({ exit: exit ?? 0, bytes: Buffer.concat(chunks), stderr });
        else
          reject(
            new GitError(`git ${args[0]} failed in ${this.cwd}: ${stderr.trim() || `exit status ${exit}`}`),
          );
      });
    });
    return { child, ended };
  }

  at(folder: string): Git {
    return new Git(folder, this.env, this.settings);
  }

  with(settings: string[], env: NodeJS.ProcessEnv = {}): Git {
    return new Git(this.cwd, { ...this.env, ...env }, [...this.settings, ...settings]);
  }

  async text(args: string[], options?: GitCall): Promise<string> {
    return (await this.call(args, options)).bytes.toString().trimEnd();
  }

  /** For commands given `-z`. */
  async fields(args: string[], options?: GitCall): Promise<string[]> {
    return (await this.call(args, options)).bytes.toString().split("\0").slice(0, -1);
  }

  async resolve(revision: string): Promise<string | undefined> {
    return (
      (await this.text(["rev-parse", "--verify", "--quiet", "--end-of-options", revision], { allow: [1] })) ||
      undefined
    );
  }

  treeOf(commit: string): Promise<string> {
    return this.text(["rev-parse", "--verify", `${commit}^{tree}`]);
  }

  /** Git knows it whether or not it is stored, so this writes nothing. */
  emptyTree(): Promise<string> {
    return this.text(["hash-object", "-t", "tree", "--stdin"], { input: "" });
  }

  /** `git update-index` for any number of paths. With none, no git is started. */
  async updateIndex(flags: string[], paths: string[]): Promise<void> {
    if (paths.length > 0)
      await this.call(["update-index", ...flags, "-z", "--stdin"], { input: `${paths.join("\0")}\0` });
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.call(["merge-base", "--is-ancestor", ancestor, commit], { allow: [1] })).exit === 0;
  }

  changedFiles(from: string, to: string): Promise<string[]> {
    return this.fields(["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]);
  }

  /** Each object's content, or undefined where there is none. */
  async readObjects(names: string[]): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    const { bytes } = await this.call(["cat-file", "--batch=%(objectsize)", "-z"], {
      input: names.map((name) => `${name}\0`).join(""),
    });
    let at = 0;
    return names.map((name) => {
      const missing = Buffer.from(`${name} missing\n`);
      if (bytes.subarray(at, at + missing.length).equals(missing)) {
        at += missing.length;
        return undefined;
      }
      const start = bytes.indexOf("\n", at) + 1;
      const end = start + Number(bytes.toString("latin1", at, start));
      at = end + 1;
      return bytes.subarray(start, end);
    });
  }
}
