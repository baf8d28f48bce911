import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { withoutEditorVariables } from "../../src/vscode/environment.ts";
import { gateText } from "../../src/vscode/gates/text.ts";
import { plain, plainMarkdown } from "../../src/vscode/plain.ts";
import { runRow } from "../../src/vscode/tree/rows.ts";

test("a label holds no icon, link, escape or line break", () => {
  const label = plain("\u001b[31m$(bug)\n[run](command:x) $\u001b[0m(zap)");
  expect(label).not.toMatch(/\$\(|\]\(/);
  expect(label.replaceAll("\u2060", "")).toBe("$(bug) [run](command:x) $(zap)");
});

test("a tooltip renders a plan's Markdown and HTML as text", () => {
  const text = "# a\n    b\n- **c** `d` <img src=x> ![e](https://e.invalid/e.png) www.e.invalid &amp;\n===";
  const html = new MarkdownIt({ html: true, linkify: true }).render(plainMarkdown(text));
  expect(new Set(html.match(/<\w+/g))).toEqual(new Set(["<p", "<br"]));
});

test("a task's row says what its agent is doing, keeps its id, and spins only while the run works", () => {
  const task = { id: "1", title: "A", phase: 1, state: "running", note: "being implemented", attempts: 1 };
  const view = {
    ...{ run: "a", title: "A", mode: "executing_task", live: true, work: true, caveats: [], gates: [] },
    progress: { done: 0, total: 1 },
    usage: { dispatches: 0, minutes: 0 },
    phases: [{ id: 1, title: "One", state: "active", done: 0, total: 1 }],
    tasks: [{ ...task, summary: "", requires: [], findings: [], can: [], usage: { dispatches: 0 } }],
    current: [{ tasks: ["1"], text: "Implementing 1", activity: "Editing a.js" }],
  };
  const rowOf = (changes) =>
    runRow({ root: "r", run: "a" }, { ...view, ...changes }, { newest: true }).children[0];
  const [working, interrupted] = [rowOf({}), rowOf({ live: false, current: [] })];
  expect(working.look.description).toBe("Editing a.js");
  expect(working.look.icon[0]).toContain("spin");
  expect(interrupted.look.icon[0]).not.toContain("spin");
  expect(interrupted.id).toBe(working.id);
});

test("a gate's page leaves nothing out", () => {
  const command = `make ${"x".repeat(5000)} && deploy`;
  const page = gateText({
    id: "g1",
    kind: "new-commands",
    question: "Run it?",
    detail: command,
    advice: "It deploys.",
    options: [{ id: "no", label: "Refuse", detail: "Stops.", risk: "None", effort: "Low", when: "In doubt" }],
    recommended: "no",
    reason: "Nobody asked for it.",
  });
  for (const part of [
    command,
    "It deploys.",
    "Refuse (recommended)",
    "Risk: None",
    "In doubt",
    "Nobody asked",
  ]) {
    expect(page).toContain(part);
  }
});

test("agents and checks get the user's variables, and none of the editor's", () => {
  const user = { PATH: "/bin", NODE_ENV: "test" };
  const editor = { ELECTRON_RUN_AS_NODE: "1", VSCODE_GIT_ASKPASS_MAIN: "main.js", GIT_ASKPASS: "askpass.sh" };
  expect(withoutEditorVariables({ ...user, ...editor })).toEqual(user);
  expect(withoutEditorVariables({ GIT_ASKPASS: "mine" })).toEqual({ GIT_ASKPASS: "mine" });
});
