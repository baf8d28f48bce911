import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import spawn from "cross-spawn";
import which from "which";
import { messageOf } from "../core/errors.ts";
import { type AwakeTimer, afterAwake, awakeNow } from "./awake-clock.ts";
import { killLeftovers, killTree } from "./kill-tree.ts";
import type { Log } from "./log.ts";
import { ownTurn } from "./own-turn.ts";
import { pidInUse } from "./process-table.ts";

export interface RunOptions {
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  input?: string;
  log: Log;
  /** For both limits, 0 and Infinity mean none. */
  timeoutMs: number;
  silenceMs: number;
  signal: AbortSignal;
  onProcess?(pid: number): void;
  /** Standard output as it arrives, not redacted. */
  onStdout?(text: string): void;
  onStderr?(text: string): void;
}

export interface RunResult {
  /** Null if a signal or a time limit ended it; 127 if it could not start. */
  exit: number | null;
  timedOut?: "total" | "silence";
  ms: number;
}

const WINDOWS = process.platform === "win32";
/** How long to read on after the exit, if something still holds the pipes. */
const DRAIN_MS = 200;
const LONGEST_HELD_LINE = 64 * 1024;

/** Runs a shell command, and ends whatever it leaves behind. An abort rejects once all of that is dead. */
export function runShell(command: string, options: RunOptions): Promise<RunResult> {
  return run(command, [], true, options);
}

/** As `runShell`, with no shell to interpret the arguments. */
export function runProgram(file: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  return run(file, args, false, options);
}

export async function findProgram(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  // A copy of the environment loses Windows' indifference to case, and there the name is "Path".
  const variable = (wanted: string): string | undefined =>
    Object.entries(env).find(([key]) => (WINDOWS ? key.toUpperCase() : key) === wanted)?.[1];
  const path = variable("PATH");
  // Given no path, `which` would search this process's own.
  if (!path && !/[\\/]/.test(name)) return undefined;
  return (await which(name, { path, pathExt: variable("PATHEXT"), nothrow: true })) ?? undefined;
}

// Not execa: importing it costs more than fifty spawns.
async function run(
  file: string,
  args: readonly string[],
  shell: boolean,
  options: RunOptions,
): Promise<RunResult> {
  const { cwd, env, log, signal } = options;
  await ownTurn();
  signal.throwIfAborted();
  const began = awakeNow();
  const elapsed = (): number => Math.round(awakeNow() - began);
  const cannotStart = (error: unknown): RunResult => {
    const reason = existsSync(cwd) ? messageOf(error) : `the folder ${cwd} does not exist`;
    log.write(`Could not start ${file}: ${reason}\n`);
    return { exit: 127, ms: elapsed() };
  };

  let child: ChildProcess;
  try {
    const stdin = options.input === undefined ? "ignore" : "pipe";
    child = spawn(file, args, {
      cwd,
      env,
      shell,
      detached: !WINDOWS,
      windowsHide: true,
      stdio: [stdin, "pipe", "pipe"],
    });
  } catch (error) {
    return cannotStart(error);
  }
  if (child.pid === undefined) return cannotStart(await new Promise((resolve) => child.on("error", resolve)));

  const ending = await supervise(child, child.pid, options);
  signal.throwIfAborted();
  if ("thrown" in ending) throw ending.thrown;
  return "notStarted" in ending ? cannotStart(ending.notStarted) : { ...ending, ms: elapsed() };
}

type Ending = Omit<RunResult, "ms"> | { notStarted: unknown } | { thrown: unknown };

async function supervise(child: ChildProcess, pid: number, options: RunOptions): Promise<Ending> {
  const { log, signal } = options;
  // Windows reports a start to the second.
  const started = Date.now() - 2000;
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()));
  let end: (ending: Ending) => void = () => {};
  const ended = new Promise<Ending>((resolve) => {
    end = resolve;
  });
  const guarded = (callback: () => void): void => {
    try {
      callback();
    } catch (thrown) {
      end({ thrown });
    }
  };

  const total = limit(options.timeoutMs, () => end({ exit: null, timedOut: "total" }));
  const silence = limit(options.silenceMs, () => end({ exit: null, timedOut: "silence" }));
  const abort = (): void => end({ exit: null });
  signal.addEventListener("abort", abort);
  child.once("exit", (exit) => end({ exit }));
  // On Windows a missing program shows only after cmd.exe has looked for it.
  child.on("error", (notStarted) => end({ notStarted }));
  const flushes = [child.stdout, child.stderr].map((stream) => logLines(stream, log));
  child.stderr?.on("data", (text: string) => {
    silence?.refresh();
    guarded(() => options.onStderr?.(text));
  });
  child.stdout?.on("data", (text: string) => {
    silence?.refresh();
    guarded(() => options.onStdout?.(text));
  });
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(options.input);
  guarded(() => options.onProcess?.(pid));

  const ending = await ended;
  signal.removeEventListener("abort", abort);
  const running = child.exitCode === null && child.signalCode === null;
  if (running || (!WINDOWS && pidInUse(-pid))) await killTree(pid);
  if (!(await settlesSoon(closed))) await killLeftovers(pid, started);

  total?.clear();
  silence?.clear();
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
  for (const flush of flushes) flush();
  return ending;
}

function limit(ms: number, reached: () => void): AwakeTimer | undefined {
  return ms > 0 ? afterAwake(ms, reached) : undefined;
}

/** Logs whole lines, since a secret with the other stream's output inside it would not be recognised. */
function logLines(stream: Readable | null, log: Log): () => void {
  let held = "";
  stream?.setEncoding("utf8").on("data", (text: string) => {
    const cut = held.length > LONGEST_HELD_LINE ? text.length : text.lastIndexOf("\n") + 1;
    if (cut > 0) log.write(held + text.slice(0, cut));
    held = cut > 0 ? text.slice(cut) : held + text;
  });
  return () => {
    if (held) log.write(held);
  };
}

function settlesSoon(promise: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    // After a stall timers run before reads, so the pipes get one more turn.
    const timer = setTimeout(() => setImmediate(resolve, false), DRAIN_MS);
    void promise.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
