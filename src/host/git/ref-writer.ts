// Refs move in bursts, several for each task, and one git can carry out the transactions of a whole burst.

import { early } from "../early.ts";
import { oneAtATime } from "../one-at-a-time.ts";
import { ownTurn } from "../own-turn.ts";
import type { Git, GitResult } from "./git.ts";

const IDLE_MS = 100;
/** A git dates all its reflog entries alike. */
const LONGEST_LIFE_MS = 1000;

class RefWriter {
  readonly born = performance.now();
  isOpen = true;
  private readonly stdin: NodeJS.WritableStream;
  private readonly ended: Promise<GitResult>;
  private committed = (): void => {};
  private idle?: NodeJS.Timeout;

  constructor(git: Git) {
    const { child, ended } = git.start(["update-ref", "-m", "stepwell", "--stdin"], { piped: true });
    this.stdin = child.stdin as NodeJS.WritableStream;
    this.ended = early(ended.finally(() => this.close()));
    let said = "";
    child.stdout?.on("data", (chunk: Buffer) => {
      said = (said + chunk.toString()).slice(-20);
      if (said.endsWith("commit: ok\n")) this.committed();
    });
  }

  /** A transaction that fails ends git, and so does nothing else until `close`. */
  transact(commands: string): Promise<void> {
    clearTimeout(this.idle);
    return new Promise((resolve, reject) => {
      this.committed = () => {
        this.idle = setTimeout(() => this.close(), IDLE_MS);
        resolve();
      };
      this.ended.then(
        () => reject(new Error("git update-ref ended in the middle of a transaction.")),
        reject,
      );
      this.stdin.write(`start\n${commands}commit\n`);
    });
  }

  close(): void {
    this.isOpen = false;
    clearTimeout(this.idle);
    this.stdin.end();
  }
}

const queues = new WeakMap<Git, { inTurn: ReturnType<typeof oneAtATime>; writer?: RefWriter }>();

/** `commands` are lines for `git update-ref --stdin`. All or nothing. */
export function transactRefs(git: Git, commands: string): Promise<void> {
  const queue = queues.get(git) ?? { inTurn: oneAtATime() };
  queues.set(git, queue);
  return queue.inTurn(async () => {
    await ownTurn();
    if (queue.writer && performance.now() - queue.writer.born > LONGEST_LIFE_MS) queue.writer.close();
    if (!queue.writer?.isOpen) queue.writer = new RefWriter(git);
    return queue.writer.transact(commands);
  });
}
