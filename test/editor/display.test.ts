import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { withoutEditorVariables } from "../../src/vscode/environment.ts";
import { gateText } from "../../src/vscode/gates/text.ts";
import { toModelError } from "../../src/vscode/lm/errors.ts";
import { plain, plainMarkdown } from "../../src/vscode/plain.ts";
import { statusLook, statusTooltip } from "../../src/vscode/status-look.ts";
import { usageText } from "../../src/vscode/usage.ts";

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

test("the status item warns of a low context, more loudly below 20%, and says when it is unknown", () => {
  const view = {
    ...{ title: "A", mode: "executing_task", live: true, work: true, gates: [] },
    progress: { done: 0, total: 1 },
    usage: { dispatches: 0, minutes: 0 },
    current: [{ tasks: ["1"], text: "Implementing 1", context: null }],
  };
  const at = (remaining) =>
    statusLook([{ ...view, contextWarning: remaining && { tasks: ["1"], remaining } }]);
  expect(at(0.399)).toMatchObject({ text: "Stepwell 0/1 · context 39% left", tone: "warning" });
  expect(at(0.19).tone).toBe("error");
  expect(at(null).tone).toBeUndefined();
  expect(statusTooltip(view)).toContain("context unknown");
  expect(statusLook([{ ...view, mode: "paused_by_user" }]).text).toBe("Stepwell 0/1 · paused");
  const planning = statusLook([{ ...view, mode: "planning", progress: { done: 0, total: 0 } }]);
  expect(planning.text).toBe("Stepwell · planning");
});

test("usage that was not reported is unknown, and a small cost is not zero", () => {
  expect(usageText({ dispatches: 1, minutes: 2 })).toBe(
    "1 agent call · 2 min · tokens unknown · cost unknown",
  );
  expect(usageText({ dispatches: 1, minutes: 2, tokens: 1200, cost: 0.001 })).toMatch(
    /1,200 tokens · under \$0.01$/,
  );
});

test.each([
  ["consent", { code: "NoPermissions" }],
  ["not-found", { code: "NotFound" }],
  ["blocked", { code: "Blocked" }],
  ["quota", { code: "Blocked", message: "Rate limit exceeded" }],
  ["quota", { name: "ChatQuotaExceeded" }],
  [undefined, { message: "The connection broke" }],
])("a model's refusal is %s for %o", (kind, fields) => {
  expect(toModelError(Object.assign(new Error("No."), fields)).kind).toBe(kind);
});
