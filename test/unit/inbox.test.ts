import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownIdentity } from "../../src/host/identity.ts";
import { sendToInbox, serveInbox } from "../../src/host/inbox.ts";
import { folderWith } from "../support/folder.ts";
import { hostProgram, startProgram } from "../support/host-programs.ts";

const SENDER = `import { sendToInbox } from "./inbox.ts";
  const sending = sendToInbox(process.argv[2], "from afar", () => true);
  console.log("sent"); console.log(JSON.stringify(await sending));`;
const alive = (): boolean => true;

/** Serves until the test ends, and returns the requests as they are handled. */
function serve(folder: string): unknown[] {
  const handled: unknown[] = [];
  const stop = serveInbox(folder, async (request) => {
    handled.push(request);
    if (request === "throw") throw new Error("broke");
    return request === "refuse" ? "no" : undefined;
  });
  onTestFinished(stop);
  return handled;
}

test("each request is handled once, in order, and its sender hears the outcome", async () => {
  const folder = join(folderWith(), "inbox");
  const handled = serve(folder);
  const requests = [{ kind: "pause" }, "refuse", "throw"];
  expect(await Promise.all(requests.map((request) => sendToInbox(folder, request, alive)))).toEqual([
    { delivered: true },
    { delivered: true, refusal: "no" },
    { delivered: true, refusal: "broke" },
  ]);
  expect([handled, readdirSync(folder)]).toEqual([requests, []]);
});

test("a request from another process waits for the owner to start serving", async () => {
  const folder = folderWith();
  const sender = startProgram([hostProgram(SENDER), folder]);
  await sender.nextLine();
  const handled = serve(folder);
  expect([await sender.nextLine(), handled]).toEqual(['{"delivered":true}', ["from afar"]]);
});

test("a request is never acted on once its owner or its sender has gone, nor is rubbish", async () => {
  const folder = folderWith();
  let polls = 0;
  expect(await sendToInbox(folder, "withdrawn", () => polls++ < 2)).toEqual({ delivered: false });
  const sender = startProgram([hostProgram(SENDER), folder]);
  await sender.nextLine();
  await sender.kill();
  writeFileSync(join(folder, "0.request"), "{");
  const handled = serve(folder);
  await sendToInbox(folder, "fresh", alive);
  expect([handled, readdirSync(folder)]).toEqual([["fresh"], []]);
});

test("a request whose owner died handling it is not handled again, and its sender stops waiting", async () => {
  const folder = folderWith();
  const program = hostProgram(`import { serveInbox } from "./inbox.ts";
    serveInbox(process.argv[2], () => new Promise(() => console.log("taken")));`);
  const owner = startProgram([program, folder]);
  const sending = sendToInbox(folder, "once", alive);
  await owner.nextLine();
  await owner.kill();
  const handled = serve(folder);
  expect([await sending, handled]).toEqual([
    { delivered: true, refusal: expect.stringContaining("no answer") },
    [],
  ]);
});

test("stopping waits for the request in hand", async () => {
  const folder = folderWith();
  let serving = true;
  const stop = serveInbox(folder, async () => {
    await Promise.resolve();
    void stop().then(() => (serving = false));
    return new Promise((resolve) => setTimeout(resolve, 50, "late"));
  });
  expect(await sendToInbox(folder, "cancel", () => serving)).toEqual({ delivered: true, refusal: "late" });
});

test("a request that is too large is refused by its sender, and not read by the owner", async () => {
  const folder = folderWith();
  const handled = serve(folder);
  const request = "x".repeat(16 * 2 ** 20);
  await expect(sendToInbox(folder, request, alive)).rejects.toThrow("larger than 16 MiB");
  writeFileSync(join(folder, "0.request"), JSON.stringify({ sender: ownIdentity(), request }));
  await sendToInbox(folder, "small", alive);
  expect(handled.map((each) => String(each).length)).toEqual([5]);
});
