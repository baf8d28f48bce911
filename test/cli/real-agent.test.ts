import { expect, onTestFinished, test } from "vitest";
import { opencode } from "../agents/back-ends.ts";
import { inOrder, type Move, ScriptedModel } from "../agents/scripted-model.ts";
import { newUser } from "./user.ts";

const PLAN = `---
stepwell: 1
---
# Greeter

## Requirements
- R1 (must): It greets the world.

## Phase 1: Greet

### 1.1 Write the greeter
- files: \`greet.js\`
- covers: R1
- verify: \`node greet.js\`
`;

const question = { question: "In which language?", options: ["English", "French"], recommended: "French" };

const MOVES: Record<string, Move[]> = {
  analyst: [{ submit: { requirements: [{ text: "It greets the world." }], questions: [question] } }],
  researcher: [{ submit: { summary: "Plain Node is enough." } }],
  planner: [{ submit: { plan: PLAN } }],
  implementer: [
    { write: "greet.js", text: 'console.log("Bonjour");\n' },
    { submit: { outcome: "done", summary: "Wrote the greeter." } },
  ],
  reviewer: [{ submit: { findings: [] } }],
};

test("with OpenCode, one sentence in an empty folder becomes a repository with a finished branch", async () => {
  const user = await newUser({});
  user.removeGit();
  const model = new ScriptedModel();
  const roleIn = (text: string): string =>
    Object.keys(MOVES).find((role) => text.includes(`You are the ${role}`)) ?? "";
  model.script = (request) => inOrder(...(MOVES[roleIn(request.text)] ?? []))(request);
  await opencode.install(user, model, onTestFinished);

  const ending = await user.stepwell(
    "start",
    "a program that greets the world",
    "--agent",
    "opencode",
    "--yes",
  );

  expect(ending, ending.stdout + ending.stderr).toMatchObject({ status: 0 });
  const { mode, branch } = await user.status();
  expect(mode).toBe("completed");
  expect(user.git("show", `${branch}:greet.js`)).toContain("Bonjour");
  expect([...new Set(model.requests.map(({ text }) => roleIn(text)))]).toEqual(Object.keys(MOVES));
  expect(model.requests.find(({ text }) => roleIn(text) === "planner")?.text).toContain("French");
  expect((await user.stepwell("status")).stdout).toMatch(/implementer +1 .* [\d,]+ +<?\$/);
}, 300_000);
