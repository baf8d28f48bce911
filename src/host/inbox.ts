/**
 * A request is one file, renamed from `.request` to `.taken` to `.reply`. The owner takes it and the sender
 * withdraws it by the same first name, so only one of them can succeed.
 */
import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join, parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { isAlive, ownIdentity, type ProcessIdentity } from "./identity.ts";

export type Delivery = { delivered: true; refusal?: string } | { delivered: false };

/** Resolves with a refusal, or with nothing if the request was accepted. */
type Handler = (request: unknown) => Promise<string | undefined>;

interface Letter {
  sender: ProcessIdentity;
  request?: unknown;
  refusal?: string;
}

/** For file systems that cannot be watched. */
const POLL_MS = 500;
let sent = 0;

/** For the holder of the run's lease. Stopping waits for the requests in hand, so stop before releasing. */
export function serveInbox(folder: string, handle: Handler): () => Promise<void> {
  mkdirSync(folder, { recursive: true });
  clearLeftovers(folder);
  const inHand = new Set<Promise<void>>();
  let stopped = false;

  function scan(): void {
    for (const { name, ext } of attempt(() => readdirSync(folder).sort())?.map(parse) ?? []) {
      if (stopped || ext !== ".request") continue;
      const handling = answer(join(folder, name), handle).finally(() => inHand.delete(handling));
      inHand.add(handling);
    }
  }

  const watcher = attempt(() => watch(folder, scan).on("error", () => {}));
  const poll = setInterval(scan, POLL_MS);
  setImmediate(scan);
  return async () => {
    stopped = true;
    watcher?.close();
    clearInterval(poll);
    await Promise.all(inHand);
  };
}

/**
 * `delivered: false` means that nobody will act on the request from now on. An owner that was killed while
 * handling it may already have recorded it.
 */
export async function sendToInbox(
  folder: string,
  request: unknown,
  ownerAlive: () => boolean,
): Promise<Delivery> {
  mkdirSync(folder, { recursive: true });
  // Names sort in the order of sending.
  const stem = join(folder, `${Date.now()}-${String(sent++).padStart(9, "0")}-${randomUUID().slice(0, 8)}`);
  post({ sender: ownIdentity(), request }, `${stem}.draft`, `${stem}.request`);
  // Looked for in the order of the renames, so that a request on the move is not missed.
  const underWay = (): boolean => existsSync(`${stem}.request`) || existsSync(`${stem}.taken`);
  try {
    for (let pause = 2; underWay(); pause = Math.min(pause * 2, 50)) {
      if (!ownerAlive()) {
        rmSync(`${stem}.request`, { force: true });
        // A successor may have taken it just now, and is then worth waiting for.
        if (!ownerAlive()) break;
      }
      await sleep(pause);
    }
    const reply = read(`${stem}.reply`);
    if (!reply) return { delivered: false };
    return reply.refusal === undefined ? { delivered: true } : { delivered: true, refusal: reply.refusal };
  } finally {
    for (const state of ["request", "taken", "reply"]) rmSync(`${stem}.${state}`, { force: true });
  }
}

async function answer(stem: string, handle: Handler): Promise<void> {
  const taken = `${stem}.taken`;
  try {
    renameSync(`${stem}.request`, taken);
  } catch {
    return;
  }
  const letter = read(taken);
  if (letter && isAlive(letter.sender)) {
    let refusal: string | undefined;
    try {
      refusal = await handle(letter.request);
    } catch (error) {
      refusal = messageOf(error);
    }
    attempt(() => post({ sender: letter.sender, refusal }, taken, `${stem}.reply`));
  }
  attempt(() => rmSync(taken, { force: true }));
}

/** Removing what an earlier owner took and never answered tells its sender to stop waiting. */
function clearLeftovers(folder: string): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const sender = read(path)?.sender;
    if (name.endsWith(".taken") || (sender && !isAlive(sender))) rmSync(path, { force: true });
  }
}

function post(letter: Letter, draft: string, path: string): void {
  writeFileSync(draft, JSON.stringify(letter), { mode: 0o600 });
  renameSync(draft, path);
}

function read(path: string): Letter | undefined {
  const letter = attempt((): Partial<Letter> | null => JSON.parse(readFileSync(path, "utf8")));
  return typeof letter?.sender?.pid === "number" ? (letter as Letter) : undefined;
}

/** Any file here can vanish at any moment, and the owner must outlive that. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
