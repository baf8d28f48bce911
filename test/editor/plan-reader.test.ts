// When the reader's thread ends cannot be arranged in a real editor, so here it is a real thread with no editor.
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { PlanReader } from "../../src/vscode/plans/reader.ts";
import { createRepository } from "../support/repository.ts";

vi.mock("vscode", () => ({ Range: class {} }));

const THREAD = `const { parentPort } = require("node:worker_threads");
parentPort.on("message", ({ id, job: { path } }) => {
  if (path === "exits") process.exit(1);
  if (path === "throws") throw new Error("Broken");
  if (path === "refused") parentPort.postMessage({ id, refusal: "No such plan" });
  if (path === "fine") parentPort.postMessage({ id, answer: "A plan" });
});`;

function newReader() {
  const { root, remove } = createRepository({ "thread.cjs": THREAD });
  const reader = new PlanReader(path.join(root, "thread.cjs"));
  onTestFinished(() => {
    reader.dispose();
    remove();
  });
  return { reader, load: (name) => reader.load(name, { independent: false }) };
}

test("a thread that ends fails what waits for it, and the next plan gets a new one", async () => {
  const { load } = newReader();
  await expect(load("exits")).rejects.toThrow("has stopped");
  await expect(load("throws")).rejects.toThrow("Broken");
  await expect(load("refused")).rejects.toBeInstanceOf(UserError);
  expect(await load("fine")).toBe("A plan");
});

test("closing the window leaves no run waiting for its plan", async () => {
  const { reader, load } = newReader();
  const waiting = load("never answered");
  reader.dispose();
  await expect(waiting).rejects.toThrow("has stopped");
  await expect(load("fine")).rejects.toThrow("has stopped");
});
