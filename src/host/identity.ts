import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { attempt } from "./attempt.ts";
import { killLeftovers, killTree } from "./kill-tree.ts";
import { pidInUse, readProcess } from "./process-table.ts";

/** Names one process for all time, which a pid alone does not. */
export interface ProcessIdentity {
  host: string;
  pid: number;
  /** When it started, with the boot's id where the time counts from boot. */
  start: string;
}

const LINUX = process.platform === "linux";
/** Without /proc a look-up starts a program, which is too slow for a caller that polls. */
const CONFIRMED_FOR_MS = process.platform === "win32" ? 30_000 : 2000;

let host: string | undefined;
let boot: string | undefined;
let self: ProcessIdentity | undefined;
const confirmed = new Map<number, { start: string; until: number }>();

/** Undefined if no such process is running. */
export function identify(pid: number): ProcessIdentity | undefined {
  if (pid === process.pid && self) return self;
  const entry = readProcess(pid);
  return entry && !entry.zombie ? { host: thisHost(), pid, start: startOf(entry.started) } : undefined;
}

export function ownIdentity(): ProcessIdentity {
  self ??= identify(process.pid);
  if (!self) throw new Error("Could not read this process's start time from the operating system.");
  return self;
}

/** Safe as a file's name and as a variable's value. */
export function nameOf({ host, pid, start }: ProcessIdentity): string {
  return [pid, host, start].map(encodeURIComponent).join("@");
}

export function parseIdentity(name: string): ProcessIdentity | undefined {
  const [, pid, host, start] = /^(\d+)@([^@]*)@([^@]+)$/.exec(name) ?? [];
  if (host === undefined || start === undefined) return undefined;
  return { host: decodeURIComponent(host), pid: Number(pid), start: decodeURIComponent(start) };
}

/** In doubt a process is alive, since the other mistake gives a run two owners. */
export function isAlive(identity: ProcessIdentity): boolean {
  const { pid, start } = identity;
  if (identity.host !== thisHost()) return true;
  if (pid === process.pid) return start === ownIdentity().start;
  if (pid <= 0 || !pidInUse(pid)) return false;
  const known = confirmed.get(pid);
  if (known?.start === start && known.until > performance.now()) return true;

  const entry = readProcess(pid);
  if (!entry) return pidInUse(pid);
  const alive = !entry.zombie && startOf(entry.started) === start;
  if (alive && !LINUX) confirmed.set(pid, { start, until: performance.now() + CONFIRMED_FOR_MS });
  return alive;
}

/** This process's parent, its parent, and so on. */
export function ancestors(): number[] {
  const pids: number[] = [];
  let child = readProcess(process.pid);
  while (child && child.parent > 0 && !pids.includes(child.parent)) {
    const parent = readProcess(child.parent);
    // Windows goes on naming a dead parent, whose pid a younger process may have taken.
    if (parent && parent.started > child.started) break;
    pids.push(child.parent);
    child = parent;
  }
  return pids;
}

/** Ends the process group that `identity` led, whether or not the leader still runs. */
export async function endOrphans(identity: ProcessIdentity): Promise<void> {
  const { pid, start } = identity;
  if (identity.host !== thisHost()) return;
  const leader = readProcess(pid);
  if (leader) {
    // A pid is not given out again while a group of that number has members, so a stranger means none are left.
    if (startOf(leader.started) === start) await killTree(pid);
    return;
  }
  const started = Number(start.split(":").at(-1));
  const sinceBoot = LINUX ? startOf(started) === start : started > Date.now() - uptime() * 1000;
  if (sinceBoot && !pidInUse(pid)) await killLeftovers(pid, started);
}

function startOf(started: number): string {
  if (!LINUX) return String(started);
  boot ??= attempt(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()) ?? "";
  return `${boot}:${started}`;
}

function thisHost(): string {
  // A Mac's host name changes with the network, which would make its own dead processes look remote.
  if (process.platform === "darwin") {
    host ??= attempt(() =>
      execFileSync("/usr/sbin/scutil", ["--get", "LocalHostName"], {
        encoding: "utf8",
        stdio: "pipe",
      }).trim(),
    );
  }
  host ??= hostname();
  return host;
}
