import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_TIMEOUTS } from "../../src/core/settings.ts";
import { fromProject, fromTop } from "../../src/core/subfolder.ts";
import { openProject } from "../../src/engine/project.ts";
import { detect } from "../../src/host/detect/index.ts";
import { findRepository } from "../../src/host/git/repository.ts";
import { findSubfolder } from "../../src/host/project-folder.ts";
import { drawBlueprint } from "../../src/host/slots/blueprint.ts";
import { Pool } from "../../src/host/slots/pool.ts";
import { prepareSlot, tearDown } from "../../src/host/slots/setup.ts";
import { createRepository } from "../support/repository.ts";
import {
  breaksSum,
  finds,
  mendsSum,
  RESOURCES,
  SUM_PROJECT,
  scenario,
  stage,
  writes,
} from "../support/scenario.ts";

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

test("the result and a check's tree open in the project's folder", async () => {
  const run = await scenario({ ...APP, check: "test -f sum.js", tasks: { a: writes("a") } });
  const folders = [await run.project.open(run.id), (await run.project.openCheck(run.id, "a")).folder];
  expect(folders.map((folder) => fs.existsSync(path.join(folder, "sum.js")))).toEqual([true, true]);
});

test("a link in place of the project's folder is refused, and nothing starts behind it", async () => {
  const run = await scenario({
    files: { "app/go.mod": "", "app/a": "a" },
    openAt: "app",
    options: { setup: "", review: false },
    check: "touch checked",
    tasks: { a: ['cd ..; mv app moved; ln -s "$FLAGS" app', `mv ../moved/* .\n${writes("b")}`] },
    before: (repo) => fs.symlinkSync("/bin/ln", path.join(repo.bin, "ln")),
  });
  expect(run.flagged("checked")).toBe(false);
  expect(run.calls("implementer")[1].prompt).toContain("no symbolic link may take its place");
  expect([run.mode, run.files()]).toEqual(["completed", ["README.md", "app/a", "app/b", "app/go.mod"]]);
});

test("nothing starts in a project whose folder is a link on the run's base", async () => {
  const run = await scenario({
    openAt: "app",
    check: "touch checked",
    options: { base: "linked" },
    tasks: { a: writes("a") },
    before: (repo) => {
      repo.git("switch", "-qc", "linked");
      fs.symlinkSync(repo.env.FLAGS, path.join(repo.root, "app"));
      repo.commit({});
      repo.git("switch", "-q", "main");
    },
  });
  expect([run.flagged("checked"), run.calls()]).toEqual([false, []]);
  expect(JSON.stringify(run.gate)).toContain("behind a symbolic link");
});

test("the settings and check scripts above the project are guarded like its own", async () => {
  const run = await scenario({
    ...APP,
    files: { ...APP.files, "judge.sh": "test ! -e bad\n" },
    check: "sh ../../judge.sh",
    tasks: {
      a: [
        writes("../api/.stepwell/config.json", '{ "checks": [] }'),
        `rm -r ../api\n${writes("bad")}${writes("../../judge.sh", "true\n")}`,
      ],
    },
  });
  expect(run.calls("implementer")[1]?.prompt).toContain("holds Stepwell's own settings");
  expect([run.gates, run.landed()]).toEqual([["changed-tests"], []]);
});

test("what one project set up in a slot is torn down in that project's folder before another uses it", async () => {
  const repo = createRepository({ "one/a": "", "two/a": "" });
  onTestFinished(repo.remove);
  const repository = await findRepository(repo.root, repo.env);
  const pool = new Pool(repository, await drawBlueprint(repository));
  const [base, { signal }] = [repo.git("rev-parse", "HEAD"), new AbortController()];
  const log = { write() {}, tail: () => "" };
  const use = (subfolder) => {
    const commands = { setup: [], teardown: [`echo "${subfolder} in \${PWD##*/}" >> "$HOME/down"`] };
    return { settings: { subfolder, commands, caches: [], timeouts: DEFAULT_TIMEOUTS }, base, log, signal };
  };
  await pool.use(["slot-1"], signal, async (slot) => {
    await prepareSlot(slot, base, use("one"));
    await prepareSlot(slot, base, use("two"));
    await tearDown(slot, use("one"));
  });
  expect(repo.read(path.join(repo.home, "down"))).toBe("one in one\ntwo in two\n");
});

test("a script above the project that tests only what changed is run again over the whole run", async () => {
  const affected =
    'for name in $(git diff --relative --name-only "$STEPWELL_BASE" HEAD | grep ^case); do sh $name || exit 1; done\n';
  const run = await scenario({
    openAt: "app",
    files: { "affected.sh": affected },
    check: "sh ../affected.sh",
    options: { review: false },
    tasks: { 1: writes("case", "test ! -e bad"), 2: { requires: "1", does: writes("bad") } },
  });
  expect(run.gates).toEqual(["audit"]);
});

test("with no run named, a project means its own latest, and the top means the repository's", async () => {
  const run = await (await stage({ openAt: "one", tasks: { a: {} } })).create();
  const open = (folder) => {
    fs.mkdirSync(path.join(run.repo.root, folder), { recursive: true });
    return openProject(path.join(run.repo.root, folder), { resources: RESOURCES, env: run.repo.env });
  };
  const later = await (await open("two")).create(run.plan, run.options);
  const meant = async (folder) => (await (await open(folder)).view()).run;
  expect([await meant("one"), await meant("two"), await meant("")]).toEqual([run.id, later, later]);
  expect([later === run.id, (await run.project.history())[0].run]).toEqual([false, run.id]);
});

test("a finding gets git's name for its file, from wherever the reviewer named it", async () => {
  const names = ["app/a.js", "a.js", "./a.js", "/slot/app/a.js", "C:\\slot\\app\\a.js", "other/a.js"];
  const run = await scenario({
    openAt: "app",
    tasks: { 1: writes("a.js") },
    reviewer: finds(...names.map((file) => ({ severity: "minor", file, message: file }))),
  });
  expect(run.task("1").findings.map(({ file }) => file)).toEqual([
    ...Array(5).fill("app/a.js"),
    "other/a.js",
  ]);
});
