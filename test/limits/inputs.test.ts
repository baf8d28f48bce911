// Past a limit, the installed CLI refuses in words, on a heap that the whole input would not fit once parsed.
import fs from "node:fs";
import path from "node:path";
import { deflateSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { PLAN_LIMITS } from "../../src/formats/limits.ts";
import { PRD_LIMITS } from "../../src/host/prd/limits.ts";
import { pdf } from "../support/documents.ts";
import { createRepository } from "../support/repository.ts";
import { planOf } from "../support/scenario.ts";
import { capped } from "./capped.ts";

const HEAP_MIB = 192;
const GIGABYTE = Symbol("a sparse file");
const past = PLAN_LIMITS.tasks + 1;
const HEAD = "---\nstepwell: 1\n---\n# A\n## Phase 1: A\n";

function packedPdf() {
  const packed = deflateSync(Buffer.alloc(PRD_LIMITS.stream + 1, " ")).toString("latin1");
  return Buffer.from(
    `%PDF-1.4\n1 0 obj\n<< /Filter /FlateDecode >>\nstream\n${packed}\nendstream\nendobj\n`,
    "latin1",
  );
}

const inspect = (name, content, message) => [name, ["inspect", name], content, message];
const AGENT = ["--agent-command", "false"];
const start = (name, content, message) => [name, ["start", name, ...AGENT], content, message];
const config = (content, message) => [
  ".stepwell/config.json",
  ["run", "plan.md", ...AGENT],
  content,
  message,
];

test.each([
  inspect("huge.md", GIGABYTE, "larger than 32 MiB"),
  inspect("lines.md", () => "a\n".repeat(PLAN_LIMITS.bytes / 2), "more than 2,000,000 lines"),
  inspect("own.md", () => HEAD + "### Task\n".repeat(15 * past), "which is the limit"),
  inspect("list.md", () => "- [ ] Add\n".repeat(15 * past), "which is the limit"),
  inspect("more.md", () => "- [ ] Add\n".repeat(past), "more than 100,000"),
  inspect(
    "deep.md",
    () => Array.from({ length: 2000 }, (_, at) => `${"  ".repeat(at)}- [ ] Add\n`).join(""),
    "nested more than 20",
  ),
  inspect("deep.json", () => `{"tasks":${"[".repeat(2 ** 24)}`, "nested too deeply"),
  inspect("wide.json", () => `{"tasks":[${"0,".repeat(15_000_000)}0]}`, "keys and values"),
  start("huge.pdf", GIGABYTE, "larger than 50 MiB"),
  start("lines.txt", () => "a\n".repeat(PRD_LIMITS.bytes / 2), "500,000 characters"),
  start("pages.pdf", () => pdf(Array(60_000).fill("")), "more than 500 pages"),
  start("packed.pdf", packedPdf, "unpacks to more than 32 MiB"),
  config(GIGABYTE, "larger than 1 MiB"),
  config(() => "[".repeat(2 ** 20), "nested too deeply"),
])("%s is refused (%#)", async (name, args, content, message) => {
  const repo = createRepository({ "plan.md": planOf({ 1: {} }) });
  onTestFinished(repo.remove);
  const file = path.join(repo.root, name);
  repo.write({ [name]: "" });
  if (content === GIGABYTE) fs.truncateSync(file, 2 ** 30);
  else fs.writeFileSync(file, content());
  const { status, output } = await capped(repo, HEAP_MIB, args);
  expect([status, output.slice(0, 2000)]).toEqual([2, expect.stringContaining(message)]);
});
