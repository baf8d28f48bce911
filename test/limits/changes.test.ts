import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CHANGE_LIMITS } from "../../src/core/changes.ts";
import { findFaults } from "../../src/core/inspection/faults.ts";
import { readChanges } from "../../src/host/git/changes.ts";
import { Git } from "../../src/host/git/git.ts";
import { findSecret } from "../../src/host/secrets.ts";
import { createRepository } from "../support/repository.ts";
import { scenario, writes } from "../support/scenario.ts";

const TOKEN = `${"gh"}p_${"q7Rb2Zk9Lw4T".repeat(3)}`;

async function faultsOf(before, after, deleted = []) {
  const repo = createRepository(before);
  onTestFinished(repo.remove);
  for (const name of deleted) fs.rmSync(path.join(repo.root, name));
  repo.commit(after);
  const changes = await readChanges(new Git(repo.root, repo.env), "HEAD~", "HEAD", () => false);
  return findFaults(changes, [], findSecret);
}

test("a secret is found in a binary file, in either encoding and at any place, and in a file's name", async () => {
  const faults = await faultsOf(
    { "old.db": `\0${TOKEN}\0a` },
    {
      "old.db": `\0${TOKEN}\0b`,
      "plain.db": `\0\x01${TOKEN}\x02`,
      "wide.db": `\0\0${[...TOKEN].join("\0")}\0`,
      "far.db": `${"\0".repeat(2 ** 20 - 20)}${TOKEN}\0`,
      "parser.wasm": `\0-----BEGIN PRIVATE ${"KEY"}-----\0`,
      [`z-${TOKEN}`]: "a\n",
    },
  );
  expect(faults).toEqual(
    ["far.db", "plain.db", "wide.db", `z-${TOKEN}`].map((name) => `${name} adds a secret (GitHub token)`),
  );
});

test("deleting more than the limit is no fault, and the rest of that change is still inspected", async () => {
  const huge = "y\n".repeat(CHANGE_LIMITS.lines + 1);
  expect(await faultsOf({ huge, a: "a\n" }, { a: `a\n${TOKEN}\n` }, ["huge"])).toEqual([
    "a adds a secret (GitHub token)",
  ]);
});

test("a file that takes a change past its limit is named and left out, and the other work is kept", async () => {
  const dump = `node -e 'fs.writeFileSync("dump.txt", "y\\n".repeat(${CHANGE_LIMITS.lines + 1}))'\n`;
  const run = await scenario({ tasks: { 1: [dump + writes("a"), writes("b")] } });
  expect(run.calls("implementer")[1].prompt).toContain("dump.txt takes the change past");
  expect([run.mode, run.files()]).toEqual(["completed", ["README.md", "a", "b"]]);
});
