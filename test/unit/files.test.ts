import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { removeTree } from "../../src/host/files.ts";
import { createRepository } from "../support/repository.ts";

test("removing a tree follows no link, at its top or inside it", async () => {
  const repo = createRepository({ "kept/inner/file": "", "gone/a/b/c/d/e/file": "" });
  onTestFinished(repo.remove);
  for (const link of ["link", "gone/a/link"])
    fs.symlinkSync(path.join(repo.root, "kept"), path.join(repo.root, link));
  for (const name of ["gone", "link", "absent"]) await removeTree(path.join(repo.root, name));
  expect([fs.readdirSync(repo.root).sort(), repo.exists("kept/inner/file")]).toEqual([
    [".git", "kept"],
    true,
  ]);
});
