import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, type ProcessEntry } from "./process-table.ts";

/** Time to clean up after SIGTERM: git removes its lock files, test runners stop their containers. */
const GRACE_MS = 2000;
/** A process stuck in the kernel, or another user's, outlasts SIGKILL too. */
const GIVE_UP_MS = 10_000;

/** Ends a process, its group and its descendants, and resolves when they are dead. */
export async function killTree(pid: number): Promise<void> {
  // To `kill`, 0 means our own group and -1 means everything.
  if (!Number.isInteger(pid) || pid <= 1 || pid === process.pid) return;
  if (process.platform === "win32") return taskkill(pid);

  const began = performance.now();
  let members = treeOf(pid, await listProcesses(), []);
  signalAll(pid, members, "SIGTERM");
  for (let pause = 1; members.length > 0; pause = Math.min(pause * 2, 100)) {
    await sleep(pause);
    members = treeOf(pid, await listProcesses(), members);
    const waited = performance.now() - began;
    if (waited > GIVE_UP_MS) return;
    if (waited > GRACE_MS && members.length > 0) signalAll(pid, members, "SIGKILL");
  }
  // One forked while the table was being read is in no list, but is in the group.
  signalAll(pid, [], "SIGKILL");
}

/** Ends what a process that has exited left behind. `started` is its start, as the process table gave it. */
export async function killLeftovers(pid: number, started: number): Promise<void> {
  if (process.platform !== "win32") return killTree(pid);
  // Windows has no groups, but an orphan keeps its parent's pid. Older ones had another parent of that pid.
  const table = await listProcesses();
  const reusedAt = table.find((entry) => entry.pid === pid)?.started ?? Number.POSITIVE_INFINITY;
  const orphans = table.filter(
    (entry) => entry.parent === pid && entry.started >= started && entry.started < reusedAt,
  );
  await Promise.all(orphans.map((orphan) => taskkill(orphan.pid)));
}

/** `known` keeps hold of descendants that left the group and have since lost their parent. */
function treeOf(root: number, table: ProcessEntry[], known: ProcessEntry[]): ProcessEntry[] {
  const starts = new Map(known.map((entry) => [entry.pid, entry.started]));
  const members = new Set(
    table.filter(
      (entry) =>
        [entry.pid, entry.group, entry.session].includes(root) || starts.get(entry.pid) === entry.started,
    ),
  );
  for (const member of members) {
    for (const entry of table)
      if (entry.parent === member.pid || entry.group === member.pid) members.add(entry);
  }
  return [...members].filter((entry) => !entry.zombie && entry.pid !== process.pid);
}

function signalAll(root: number, members: ProcessEntry[], signal: NodeJS.Signals): void {
  // Each only once: many programs take a second SIGTERM to mean "do not clean up".
  const outsideGroup = members.filter((entry) => entry.group !== root).map((entry) => entry.pid);
  for (const pid of [-root, ...outsideGroup]) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has already gone.
    }
  }
}

function taskkill(pid: number): Promise<void> {
  return new Promise((resolve) => {
    execFile("taskkill", ["/PID", String(pid), "/T", "/F"], { windowsHide: true }, () => resolve());
  });
}
