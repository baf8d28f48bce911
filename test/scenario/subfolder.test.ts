import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromProject, fromTop } from "../../src/core/subfolder.ts";
import { detect } from "../../src/host/detect/index.ts";
import { findSubfolder } from "../../src/host/project-folder.ts";
import { createRepository } from "../support/repository.ts";
import { breaksSum, mendsSum, SUM_PROJECT, scenario, stage, writes } from "../support/scenario.ts";

const inApp = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`apps/web app/${name}`, text]));
const APP = { files: inApp(SUM_PROJECT), openAt: "apps/web app" };

test("a path from the top and one from the project name the same file", () => {
  const parts = fc.array(fc.constantFrom("a", "b", "ab"), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(parts, parts, (folder, file) => {
      const [where, name] = [{ subfolder: folder.join("/") }, `${file.join("/")}.js`];
      expect(fromProject(where, name)).toBe(path.posix.relative(where.subfolder, name));
      expect(fromTop(where, fromProject(where, name))).toBe(name);
    }),
    { seed: 1 },
  );
});

test.each([
  ["a folder with a manifest", { "api/go.mod": "" }, "api", "api"],
  ["a folder inside one", { "api/go.mod": "", "api/cmd/a.go": "" }, "api/cmd", "api"],
  ["a plain folder", { "package.json": "{}", "src/a.js": "" }, "src", undefined],
  ["under a config at the top", { ".stepwell/config.json": "{}", "api/go.mod": "" }, "api", undefined],
  ["under its own config", { ".stepwell/config.json": "{}", "a/.stepwell/config.json": "{}" }, "a", "a"],
  ["an empty folder", { "package.json": "{}" }, "new", "new"],
])("the project of %s", (_, files, folder, expected) => {
  const repo = createRepository(files);
  fs.mkdirSync(path.join(repo.root, folder), { recursive: true });
  expect(findSubfolder(repo.root, path.join(repo.root, folder))).toBe(expected);
  repo.remove();
});

test("a package of a workspace is installed by the workspace's package manager", async () => {
  const repo = createRepository({
    "pnpm-workspace.yaml": "",
    "pnpm-lock.yaml": "",
    "AGENTS.md": "",
    ...inApp({ ...SUM_PROJECT, "AGENTS.md": "" }),
  });
  expect(await detect(repo.root, APP.openAt)).toMatchObject({
    commands: { setup: ["pnpm install --frozen-lockfile"], checks: [{ command: "pnpm test" }] },
    conventions: ["AGENTS.md", "apps/web app/AGENTS.md"],
  });
  repo.remove();
});

test("agents and the detected checks start in the project, and the plan names its files from there", async () => {
  const run = await scenario({
    ...APP,
    tasks: { a: { files: "sum.js", level: "L0", verify: "test -f sum.js", does: [breaksSum, mendsSum] } },
  });
  expect([run.mode, run.task("a").attempts, run.file("apps/web app/sum.js")]).toEqual([
    "completed",
    2,
    expect.stringContaining("b + a"),
  ]);
  expect(run.calls("implementer")[1].anchor.lastFailure.summary).toContain("npm test");
  expect(run.calls("implementer")[0].prompt).toContain("which is `apps/web app` in its repository");
  expect(run.calls("reviewer")[0].anchor.risks.join()).not.toContain("outside");
});

test("a change to the script that the project's check runs is tampering", async () => {
  const run = await scenario({
    ...APP,
    files: inApp({ ...SUM_PROJECT, "judge.sh": "test ! -e bad\n" }),
    check: "sh judge.sh",
    tasks: { a: { files: "bad", does: writes("bad") + writes("judge.sh", "true\n") } },
  });
  expect([run.gates, run.landed()]).toEqual([["changed-tests"], []]);
});

test("the project's config limits a check to its own paths, and finds its report", async () => {
  const check = { command: "printf 'TAP version 13\\nok 1 a\\n1..1\\n' > out.tap", report: "out.tap" };
  const config = { checks: [check, { command: "test ! -e src/bad", paths: ["src"] }] };
  const run = await scenario({
    ...APP,
    files: inApp({ ".stepwell/config.json": JSON.stringify(config) }),
    tasks: { a: [writes("src/bad"), `rm src/bad\n${writes("src/good")}`] },
  });
  expect([run.mode, run.task("a").attempts]).toEqual(["completed", 2]);
  expect(run.repo.read(`.git/stepwell/runs/${run.id}/journal.jsonl`)).toContain('"tests":{"passed":1');
});

test("uncommitted changes to the project's planned files are a gate", async () => {
  const run = await scenario({
    ...APP,
    before: (repo) => repo.write(inApp({ "sum.js": "// mine\n" })),
    tasks: { a: { files: "sum.js", does: mendsSum } },
  });
  expect([run.gates, run.gate.detail + run.gate.question]).toEqual([
    ["workspace"],
    expect.stringContaining("apps/web app/sum.js"),
  ]);
});

test("a new project in an empty folder gets its checks once a task has made its manifest", async () => {
  const run = await stage({
    openAt: "new",
    tasks: { a: Object.entries(SUM_PROJECT).reduce((all, file) => all + writes(...file), "") },
  });
  await (await run.create()).drive();
  expect([run.mode, run.files()]).toEqual(["completed", expect.arrayContaining(["new/sum.js"])]);
  expect(run.task("a").checks).toMatchObject([{ command: "npm test", status: "passed" }]);
});
