/**
 * A request is one file, renamed from `.request` to `.taken` to `.reply`. The owner takes it and the sender
 * withdraws it by the same first name, so only one of them can succeed.
 */
import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  unlinkSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join, parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../core/errors.ts";
import { attempt } from "./attempt.ts";
import { awakeNow } from "./awake-clock.ts";
import { explainWrite } from "./disk.ts";
import { isAlive, ownIdentity, type ProcessIdentity } from "./identity.ts";
import { leaseHolder } from "./lease.ts";
import { readBoundedJson } from "./outsiders.ts";
import type { RunFolder } from "./run-folder.ts";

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
const OTHER_HOST_MS = 5000;
export const LARGEST_LETTER = 16 * 2 ** 20;
/** Sending it again unasked could add one amendment twice. */
const UNANSWERED =
  "The process that drives this run took the request, and gave no answer. Look at the run's history, and ask again if the request is not there.";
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

/** Hands a request to whoever holds a run's lock. */
export function sendToOwner(
  { lock, inbox }: Pick<RunFolder, "lock" | "inbox">,
  request: unknown,
): Promise<Delivery> {
  const began = awakeNow();
  return sendToInbox(inbox, request, () => {
    const owner = leaseHolder(lock);
    // Whether it still runs cannot be seen from here, and a container that was replaced never answers.
    if (owner && owner.host !== ownIdentity().host && awakeNow() - began > OTHER_HOST_MS)
      throw new UserError(
        `This run is held by process ${owner.pid} on ${owner.host}, which does not answer. If that is gone for good, remove ${lock}, and try again.`,
      );
    return owner !== undefined;
  });
}

/** `delivered: false` means that nobody has acted on the request or ever will, so it is safe to send again. */
export async function sendToInbox(
  folder: string,
  request: unknown,
  ownerAlive: () => boolean,
): Promise<Delivery> {
  // Names sort in the order of sending.
  const stem = join(folder, `${Date.now()}-${String(sent++).padStart(9, "0")}-${randomUUID().slice(0, 8)}`);
  // Looked for in the order of the renames, so that a request on the move is not missed.
  const underWay = (): boolean => existsSync(`${stem}.request`) || existsSync(`${stem}.taken`);
  try {
    mkdirSync(folder, { recursive: true });
    post({ sender: ownIdentity(), request }, `${stem}.draft`, `${stem}.request`);
    for (let pause = 2; underWay(); pause = Math.min(pause * 2, 50)) {
      if (!ownerAlive()) {
        if (withdraw(`${stem}.request`)) return { delivered: false };
        // A successor may have taken it just now, and is then worth waiting for.
        if (!ownerAlive()) break;
      }
      await sleep(pause);
    }
    const { refusal } = read(`${stem}.reply`) ?? { refusal: UNANSWERED };
    return refusal === undefined ? { delivered: true } : { delivered: true, refusal };
  } catch (error) {
    throw explainWrite(error, folder);
  } finally {
    for (const state of ["draft", "request", "taken", "reply"]) withdraw(`${stem}.${state}`);
  }
}

function withdraw(path: string): boolean {
  return (
    attempt(() => {
      unlinkSync(path);
      return true;
    }) ?? false
  );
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
  const text = JSON.stringify(letter);
  if (Buffer.byteLength(text) > LARGEST_LETTER)
    throw new UserError(`That request is larger than ${LARGEST_LETTER / 2 ** 20} MiB. Send it in parts.`);
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, path);
}

function read(path: string): Letter | undefined {
  const letter = attempt(() => readBoundedJson<Partial<Letter> | null>(path, LARGEST_LETTER));
  return typeof letter?.sender?.pid === "number" ? (letter as Letter) : undefined;
}
