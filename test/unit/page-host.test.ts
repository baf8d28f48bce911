// The page's side in the extension, behind a stand-in panel: what a real one is sent while hidden cannot be seen.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test, vi } from "vitest";
import { runDetail } from "../../src/core/views/detail.ts";
import { RunPage } from "../../src/vscode/page/page.ts";
import { readTranscript } from "../../src/vscode/page/transcript.ts";
import { SHAPES } from "../simulation/shapes.ts";
import { smoothRun } from "../support/recorded-runs.ts";

const editor = vi.hoisted(() => ({
  Uri: { joinPath: (...parts) => parts.join("/") },
  Disposable: { from: () => ({ dispose() {} }) },
  workspace: { isTrusted: true, onDidGrantWorkspaceTrust() {} },
  window: { showErrorMessage: vi.fn(async () => {}) },
  commands: { executeCommand: vi.fn() },
  env: { language: "zh-cn" },
  l10n: { bundle: { Graph: "依赖图" } },
}));
vi.mock("vscode", () => editor);
vi.mock("../../src/vscode/gates/interview.ts", () => ({}));

beforeEach(() => {
  vi.clearAllMocks();
  editor.workspace.isTrusted = true;
});

function openPage() {
  const world = smoothRun(SHAPES.wide(6), 6);
  const on = {};
  const listen = (name) => (listener) => Object.assign(on, { [name]: listener });
  const sent = [];
  const project = {
    detail: vi.fn(async () => runDetail(world.state, { live: true })),
    readLog: vi.fn(async () => ""),
  };
  const context = {
    extension: { extensionUri: "extension" },
    workspace: { onDidChange: listen("change"), view: () => ({}), project: () => project },
    output: { write: vi.fn() },
    driver: { steer: vi.fn() },
  };
  const panel = {
    ...{ visible: true, onDidChangeViewState: listen("view"), onDidDispose: listen("dispose") },
    webview: {
      onDidReceiveMessage: listen("message"),
      postMessage: (each) => sent.push(each),
      asWebviewUri: String,
    },
  };
  new RunPage(context, panel, { root: "/project", run: "run" });
  const arrives = (type) => vi.waitFor(() => expect(sent.map((each) => each.type)).toContain(type), 60_000);
  return { world, on, sent, project, context, panel, arrives };
}

test("a hidden page is sent nothing and reads nothing, and gets all of the run when it is back", async () => {
  const { world, on, sent, project, panel, arrives } = openPage();
  on.message({ type: "ready" });
  await arrives("draw");
  expect(sent[0]).toMatchObject({ type: "start", language: "zh-cn", bundle: editor.l10n.bundle });
  while (!world.state.schedule.claiming.size) world.advance();
  on.message({ type: "watch", log: [...world.state.steps.keys()].at(-1) });
  await vi.waitFor(() => expect(project.readLog.mock.calls.length).toBeGreaterThan(1), 60_000);

  panel.visible = false;
  on.view();
  sent.length = 0;
  vi.clearAllMocks();
  world.advance();
  on.change();
  await sleep(700);
  expect([sent, project.detail.mock.calls, project.readLog.mock.calls]).toEqual([[], [], []]);

  panel.visible = true;
  on.view();
  expect(sent).toEqual([{ type: "wake" }]);
  on.message({ type: "ready" });
  await arrives("draw");
  expect(sent.find(({ patch }) => patch?.key === "tasks").patch.changed).toHaveLength(6);
});

test("a run that cannot be read says why, and is sent whole once it can", async () => {
  const { on, sent, project, arrives } = openPage();
  on.message({ type: "ready" });
  await arrives("draw");
  project.detail.mockRejectedValueOnce(new Error("The journal is damaged."));
  on.change();
  await arrives("problem");
  expect(sent.splice(0).at(-1).text).toContain("The journal is damaged.");
  on.change();
  await arrives("draw");
  expect(sent.find(({ patch }) => patch?.key === "tasks").patch.changed).toHaveLength(6);
});

test.each([
  null,
  { type: "command", command: "clean" },
  { type: "command", command: "retry", task: { root: "/elsewhere" } },
  { type: "watch", log: "../journal" },
  { type: "open-log", log: "a/b", title: "" },
  { type: "answer", gate: "g1" },
])("the message %j is ignored, with a line in the output", (message) => {
  const { on, context } = openPage();
  on.message(message);
  expect(context.output.write).toHaveBeenCalledOnce();
  expect(editor.commands.executeCommand).not.toHaveBeenCalled();
});

test("a command is about the page's own run, whatever the message says", () => {
  openPage().on.message({ type: "command", command: "retry", task: "t1", root: "/elsewhere", run: "other" });
  const [[command, subject]] = editor.commands.executeCommand.mock.calls;
  expect([command, JSON.parse(subject)]).toEqual([
    "stepwell.retry",
    { root: "/project", run: "run", task: "t1" },
  ]);
});

test("an answer from an untrusted folder is refused, even if the page sends it", async () => {
  const { on, context } = openPage();
  editor.workspace.isTrusted = false;
  on.message({ type: "answer", gate: "g1", option: "approve" });
  await vi.waitFor(
    () => expect(editor.window.showErrorMessage.mock.calls[0][0]).toContain("untrusted"),
    60_000,
  );
  expect(context.driver.steer).not.toHaveBeenCalled();
});

test("a transcript has a redrawn line's last drawing, and no line that was cut", async () => {
  const read = (text) =>
    readTranscript({ readLog: async (_run, _log, bytes) => text.slice(-bytes) }, "run", "s1");
  expect(await read("10%\r100%\r\nDone\r\n")).toMatchObject({ cut: false, text: "100%\nDone\n" });
  expect(await read(`${"x".repeat(100_000)}\n\nEnd\n`)).toMatchObject({ cut: true, text: "\nEnd\n" });
  expect((await read(`${"x".repeat(100_000)}\n`)).text).toMatch(/^x+\n$/);
});
