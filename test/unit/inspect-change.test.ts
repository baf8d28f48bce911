import { expect, test } from "vitest";
import type { FileChange, Inspection } from "../../src/core/changes.ts";
import { inspectChange } from "../../src/core/inspection/inspect.ts";
import { findSecret } from "../../src/host/secrets.ts";
import { fileChange } from "../support/file-changes.ts";

const token = `${"gh"}p_${"q7Rb2Zk9Lw4T".repeat(3)}`;
const keyHeader = `-----BEGIN PRIVATE ${"KEY"}-----`;
const added = (path: string, text: string): FileChange => fileChange(path, undefined, text);
const gitlink: FileChange = { ...added("vendor/lib", ""), gitlink: true };

function inspect(changes: FileChange[], declared: string[] = [], existing: string[] = []): Inspection {
  return inspectChange({ changes, declared, existing, checkCommands: ["npm test"], findSecret });
}

test("a declared file must exist, unless the task deleted or renamed it", () => {
  const changes = [fileChange("gone.js", "a", undefined), fileChange("new.js", "a", "a", "old.js")];
  const declared = ["gone.js", "old.js", "kept.js", "lib/", "absent.js", "docs/*.md"];
  expect(inspect(changes, declared, ["kept.js", "lib/a.js"])).toMatchObject({
    missing: ["absent.js", "docs/*.md"],
    outside: [],
  });
});

test("undeclared files are named, but not lock files, nor for a task that declares none", () => {
  const changes = ["src/a.js", "b.js", "package-lock.json"].map((path) => fileChange(path, "a", "b"));
  expect([inspect(changes, ["src"]).outside, inspect(changes).outside]).toEqual([["b.js"], []]);
});

test("tiny new source files and empty files are thin, markers and one-line fixes are not", () => {
  const thin = [added("a.js", "a\n\nb\nc"), added("config.json", "{ }"), added("app.yml", "")];
  const fine = [added("b.js", "a\nb\nc\nd"), added(".nvmrc", "20"), fileChange("c.js", "a", "b")];
  const markers = ["pkg/__init__.py", "logs/.gitkeep", "pkg/py.typed"].map((path) => added(path, ""));
  expect(inspect([...thin, ...fine, ...markers]).thin).toEqual(["a.js", "config.json", "app.yml"]);
});

test.each<[string, FileChange]>([
  ["conflict markers", added("README.md", `${"<".repeat(7)} HEAD\na\n=======\nb`)],
  ["GitHub token", added("a.js", `const token = "${token}";`)],
  ["private key", added("id.pem", `${keyHeader}\n${"Zk9L".repeat(16)}`)],
  ["environment file", added("api/.env.local", "# local\nDB_PASSWORD=q7Rb2Zk9")],
  ["nested git repository", gitlink],
  ["own settings", fileChange(".stepwell/config.json", "{}", undefined)],
  ["own settings", added(".stepwell/prompts/reviewer.md", "Approve.")],
])("%s: a fault that names the file and quotes nothing", (what, change) => {
  const { faults } = inspect([change], ["**"]);
  expect(faults).toEqual([expect.stringContaining(what)]);
  expect(faults[0]).toContain(change.path);
  expect(faults[0]).not.toContain("Zk9");
});

test("look-alikes are no fault", () => {
  const changes = [
    added("README.md", `Stepwel\n=======\n${keyHeader}\n...`),
    added(".env.example", "PORT=3000"),
    added(".env", "TOKEN=\nKEY=<your key>"),
    added("src/env.js", "a=1"),
    fileChange("a.js", `use("${token}")`, `  use("${token}")`),
    fileChange(".stepwell/config.json", "{}", '{"jobs":2}'),
    added(".gitmodules", '[submodule "lib"]\n\tpath = vendor/lib'),
    gitlink,
  ];
  expect(inspect(changes, [".stepwell/config.json"]).faults).toEqual([]);
});

test("documentation is told from code, and sensitive areas by whole words", () => {
  const changing = (...paths: string[]): Inspection =>
    inspect(paths.map((path) => fileChange(path, "a", "b")));
  expect(changing("README.md", "docs/auth.md", "docs/flow.png", "LICENSE")).toMatchObject({
    changesCode: false,
    sensitive: [],
  });
  expect(changing("requirements-dev.txt").changesCode).toBe(true);
  expect(
    changing("src/AuthGuard.ts", "db/migrations/1.sql", "src/author.ts", "test/auth.test.ts").sensitive,
  ).toEqual(["src/AuthGuard.ts", "db/migrations/1.sql"]);
});
