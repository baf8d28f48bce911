/**
 * A lease is a folder holding one empty file, whose name is its owner's identity.
 *
 * It is taken by renaming a prepared folder into place, which fails while another file is in there. A dead
 * owner's file is removed by its own name, so however late that removal comes it cannot hit a successor's.
 */
import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { explainWrite } from "./disk.ts";
import { hasCode } from "./error-code.ts";
import { isAlive, nameOf, ownIdentity, type ProcessIdentity, parseIdentity } from "./identity.ts";

export interface Lease {
  /** Its last holder died holding it, and may have left processes behind. */
  inherited: boolean;
  release(): void;
}

interface Waiter {
  paths: string[];
  grant(lease: Lease, path: string): void;
  fail(error: unknown): void;
}

const POLL_MS = 50;
const RELEASE_AGAIN_MS = 500;
/** How a rename says that the folder is occupied. */
const OCCUPIED = ["ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM", "EBUSY"] : [])];

const waiters = new Set<Waiter>();
let poll: NodeJS.Timeout | undefined;

/** Undefined while a live process holds it, this one included. */
export function tryLease(path: string): Lease | undefined {
  const names = namesIn(path);
  if (liveOwner(names)) return undefined;
  const mine = nameOf(ownIdentity());
  const prepared = join(dirname(path), `.${basename(path)}.${crypto.randomUUID().slice(0, 8)}`);
  try {
    // First, so that a full disk leaves the dead owner's name for whoever does succeed it.
    mkdirSync(prepared, { recursive: true });
    writeFileSync(join(prepared, mine), "");
    for (const name of names) rmSync(join(path, name), { force: true, recursive: true });
    // Windows does not rename over a folder, even an empty one.
    removeIfEmpty(path);
    renameSync(prepared, path);
  } catch (error) {
    rmSync(prepared, { force: true, recursive: true });
    if (hasCode(error, ...OCCUPIED)) return undefined;
    throw explainWrite(error, dirname(path));
  }

  let held = true;
  function giveUp(): void {
    try {
      rmSync(join(path, mine), { force: true });
    } catch {
      // The disk has turned read-only. An editor lives on, and must not keep the lease once that is mended.
      setTimeout(giveUp, RELEASE_AGAIN_MS).unref();
      return;
    }
    removeIfEmpty(path);
    serveWaiters();
  }
  return {
    inherited: names.length > 0,
    release() {
      if (!held) return;
      held = false;
      giveUp();
    },
  };
}

export function leaseHolder(path: string): ProcessIdentity | undefined {
  return liveOwner(namesIn(path));
}

/** Takes the first of `paths` that is free. This process's waiters are served in order of arrival. */
export function waitForLease(paths: string[], signal: AbortSignal): Promise<{ lease: Lease; path: string }> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => waiter.fail(signal.reason);
    const leave = (): void => {
      signal.removeEventListener("abort", abort);
      waiters.delete(waiter);
      if (waiters.size === 0) clearTimeout(poll);
    };
    const waiter: Waiter = {
      paths,
      grant(lease, path) {
        leave();
        resolve({ lease, path });
      },
      fail(error) {
        leave();
        reject(error);
      },
    };
    signal.addEventListener("abort", abort);
    waiters.add(waiter);
    serveWaiters();
  });
}

function serveWaiters(): void {
  clearTimeout(poll);
  const tried = new Set<string>();
  for (const waiter of waiters) {
    try {
      for (const path of waiter.paths) {
        if (tried.has(path)) continue;
        tried.add(path);
        const lease = tryLease(path);
        if (!lease) continue;
        waiter.grant(lease, path);
        break;
      }
    } catch (error) {
      waiter.fail(error);
    }
  }
  if (waiters.size > 0) poll = setTimeout(serveWaiters, POLL_MS);
}

function liveOwner(names: string[]): ProcessIdentity | undefined {
  return names.map(parseIdentity).find((owner) => owner && isAlive(owner));
}

function namesIn(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw error;
  }
}

function removeIfEmpty(path: string): void {
  try {
    rmdirSync(path);
  } catch {
    // It is gone, or someone has taken it.
  }
}
