import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../src/engine/project.ts";
import { installedCli } from "../support/installed-cli.ts";
import { createRepository } from "../support/repository.ts";
import { RESOURCES } from "../support/scenario.ts";
import { BACK_ENDS } from "./back-ends.ts";
import { inOrder, type Move, type Request, ScriptedModel } from "./scripted-model.ts";

const PLAN = `---
stepwell: 1
---
# Greeting

Greet the world.

## Phase 1: Words

### 1.1 Choose the salutation
- files: \`salutation.js\`

### 1.2 Choose the name
- files: \`name.js\`

### 1.3 Put them together
- files: \`greeting.js\`
- requires: 1.1, 1.2
`;

/** Loading a module fails unless those that it needs have landed. */
const CHECK = `const fs = require("node:fs");
for (const file of ["salutation.js", "name.js"]) if (fs.existsSync(file)) require("./" + file);
if (fs.existsSync("greeting.js")) require("node:assert").equal(require("./greeting.js"), "Hello, world");
`;

const exporting = (file: string, value: string): Move => ({
  write: file,
  text: `module.exports = ${value};\n`,
});
const done = (summary: string): Move => ({ submit: { outcome: "done", summary } });

function script(request: Request): Move {
  const says = (text: string): boolean => request.text.includes(text);
  if (says("You are the reviewer")) return inOrder({ submit: { findings: [] } })(request);
  if (says("Task `1.1`"))
    return inOrder(exporting("salutation.js", '"Hello"'), done("Chose Hello."))(request);
  if (says("Task `1.2`")) return inOrder(exporting("name.js", '"world"'), done("Chose world."))(request);
  // The first attempt says "done" of wrong work; only being told of the failed check puts it right.
  const separator = says("The last attempt was wrong") ? ", " : " ";
  const greeting = `require("./salutation.js") + "${separator}" + require("./name.js")`;
  return inOrder(
    { run: "rm -f greeting.js" },
    exporting("greeting.js", greeting),
    { run: "node check.js" },
    done("Joined them."),
  )(request);
}

test.for(BACK_ENDS)(
  "$name completes a plan with dependencies",
  { timeout: 300_000 },
  async (backEnd, { skip }) => {
    skip(backEnd.missing === true);
    const repository = createRepository({ "plan.md": PLAN, "check.js": CHECK });
    onTestFinished(repository.remove);
    const model = new ScriptedModel();
    model.script = script;
    const { config, languageModel } = await backEnd.install(repository, model, onTestFinished);
    repository.commit({
      ".stepwell/config.json": JSON.stringify({ ...config, checks: ["node check.js"], jobs: 2 }),
    });
    const before = repository.snapshot();
    const { root, env } = repository;
    const cli = await installedCli();
    const stepwell = execa({ cwd: root, env, extendEnv: false, stdin: "ignore" });

    // The editor's models are the one agent that the CLI cannot drive.
    if (languageModel) {
      const project = await openProject(root, { resources: RESOURCES, env, languageModel });
      await project.drive(await project.create("plan.md", { yes: true }));
    } else await stepwell(cli, ["run", "plan.md", "--yes"], { timeout: 240_000 });

    const status = JSON.parse((await stepwell(cli, ["status", "--json"])).stdout);
    expect(status).toMatchObject({
      mode: "completed",
      gates: [],
      tasks: [
        { id: "1.1", state: "accepted", attempts: 1 },
        { id: "1.2", state: "accepted", attempts: 1 },
        { id: "1.3", state: "accepted", attempts: 2 },
      ],
    });
    expect(repository.git("show", `${status.branch}:greeting.js`)).toContain('", "');
    expect(repository.git("diff", "--name-only", "main", status.branch)).toBe(
      "greeting.js\nname.js\nsalutation.js",
    );
    const told = (words: string): string =>
      model.requests.find(({ text }) => text.includes(words))?.text ?? "";
    expect(told("Task `1.3`")).toMatch(/Chose Hello\..*Chose world\./);
    expect(told("You are the reviewer")).toContain("module.exports");
    expect(repository.snapshot()).toEqual(before);
  },
);
