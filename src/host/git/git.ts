import { spawn } from "node:child_process";
import { UserError } from "../../core/errors.ts";
import { hasCode } from "../error-code.ts";

const LARGEST_OUTPUT = 256 * 2 ** 20;

/** Housekeeping runs no hook and starts nothing in the background, and what it writes survives a power cut. */
const HOUSEKEEPING = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.longpaths=true",
  "gc.auto=0",
  "maintenance.auto=false",
  "log.showSignature=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

export interface GitCall {
  input?: string | Uint8Array;
  env?: NodeJS.ProcessEnv;
  /** Exit statuses besides 0 that are answers, not errors. */
  allow?: number[];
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

  call(args: string[], { input, env, allow = [] }: GitCall = {}): Promise<GitResult> {
    return new Promise((resolve, reject) => {
      const child = spawn(
        "git",
        [...HOUSEKEEPING, ...this.settings.flatMap((each) => ["-c", each]), ...args],
        {
          cwd: this.cwd,
          env: { ...this.env, GIT_OPTIONAL_LOCKS: "0", GIT_LITERAL_PATHSPECS: "1", ...env },
          stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
          windowsHide: true,
        },
      );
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
      child.stdin?.on("error", () => {}).end(input);
      child.on("error", (error) => {
        const missing = new UserError(
          `Could not start git in ${this.cwd}. Check that the folder exists, and that git 2.38 or later is on the PATH.`,
        );
        reject(hasCode(error, "ENOENT", "ENOTDIR") ? missing : error);
      });
      child.on("close", (exit) => {
        if (size > LARGEST_OUTPUT)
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
