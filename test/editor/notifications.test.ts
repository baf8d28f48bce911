// The moment at which runs end cannot be arranged in a real editor, so here a recorder stands in for it.
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { announceEndings } from "../../src/vscode/endings.ts";

const shown = vi.hoisted(() => []);
vi.mock("vscode", () => {
  const show =
    (tone) =>
    async (text, ...actions) =>
      void shown.push([tone, text, ...actions.map(({ title }) => title)]);
  const window = { showInformationMessage: show("info"), showWarningMessage: show("warning") };
  return {
    window: { ...window, showErrorMessage: show("error") },
    workspace: { isTrusted: true },
    Disposable: { from: () => ({}) },
  };
});

beforeEach(() => {
  shown.length = 0;
});

/** Watches runs that are in these modes, and returns how to change them. */
function watch(modes) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const workspace = { runs: [], onDidChange: vi.fn() };
  announceEndings(workspace);
  const change = (changes) => {
    workspace.runs = Object.entries(Object.assign(modes, changes)).map(([run, mode]) => ({
      target: { root: "r", run },
      view: {
        title: run,
        branch: run,
        mode,
        live: true,
        gates: [],
        caveats: [],
        progress: { done: 1, total: 1 },
      },
    }));
    workspace.onDidChange.mock.calls[0][0]();
    vi.advanceTimersByTime(100);
  };
  change({});
  return change;
}

test("runs that end together share a notification, and one that had ended before has none", () => {
  const change = watch({ a: "executing_task", b: "executing_task", old: "completed" });
  change({ a: "completed" });
  change({ b: "failed" });
  vi.runAllTimers();
  change({});
  vi.runAllTimers();
  expect(shown).toEqual([
    ["warning", expect.stringMatching(/^“a” is complete.* “b” stopped at a failure[^“]*$/), "Show Runs"],
  ]);
});

test("a run that goes on again at once is told of only at its true end", () => {
  const change = watch({ a: "executing_task" });
  change({ a: "completed" });
  change({ a: "executing_task" });
  vi.runAllTimers();
  expect(shown).toEqual([]);
  change({ a: "completed" });
  vi.runAllTimers();
  expect(shown).toEqual([
    ["info", expect.stringContaining("complete"), "Deliver…", "Show Diff", "Show Report"],
  ]);
});
