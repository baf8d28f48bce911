import { describe, expect, test } from "vitest";
import { newsIn } from "../../src/cli/display/transcripts.ts";
import { frameLines, linesUnderPrompt, rowsUnderPrompt } from "../../src/cli/render/frame.ts";
import { gateFacts } from "../../src/cli/render/gate.ts";
import { table } from "../../src/cli/render/layout.ts";
import { fitted, widthOf, wrapped } from "../../src/cli/render/width.ts";
import { closest } from "../../src/cli/suggestions.ts";

describe("wide characters", () => {
  test.for([
    ["abc", 3],
    ["中文", 4],
    ["e\u0301", 1],
    ["🎉", 2],
    ["⚠\ufe0f", 2],
  ])("%s takes %d columns", ([text, width]) => {
    expect(widthOf(text)).toBe(width);
  });

  test("keep a table's columns straight", () => {
    expect(
      table([
        ["任务", "x"],
        ["a", "y"],
      ]),
    ).toEqual(["任务  x", "a     y"]);
  });

  test("are cut and wrapped by their width, and a path is never split", () => {
    expect(fitted("一二三四", 6)).toBe("一二…");
    expect(wrapped("一二三，四五", 6)).toEqual(["一二", "三，四", "五"]);
    expect(wrapped("  in /a/long/path now", 8)).toEqual(["  in", "  /a/long/path", "  now"]);
  });
});

test.for([
  { columns: 20, rows: 6 },
  { columns: 40, rows: 20 },
  { columns: 80, rows: 24 },
  { columns: 200, rows: 60 },
])("the live lines of a busy run fit %o", (window) => {
  const text = "正在实现一个标题很长的任务 🎉 ".repeat(20);
  const view = {
    progress: { done: 500, skipped: 1, total: 1000, phase: 2, phases: 9 },
    tasks: [],
    gates: [{ id: "g1", question: text }],
    current: Array.from({ length: 64 }, (_, index) => ({
      text: text.slice(0, index + 1),
      activity: text,
      since: 0,
    })),
  };
  const frame = frameLines(view, 5000, window);
  const under = linesUnderPrompt(view, Array(99).fill({ at: 0, tone: "info", text }), 5000, window);
  expect(frame.length).toBeLessThan(window.rows);
  expect(under.length).toBeLessThanOrEqual(rowsUnderPrompt(window));
  expect(Math.max(...[...frame, ...under].map(widthOf))).toBeLessThan(window.columns);
});

test("a gate shows what the advisor said of each option that exists", () => {
  const gate = {
    id: "g2",
    question: "Go on?",
    detail: "",
    options: [
      { id: "go-on", label: "Go on" },
      { id: "take", label: "Take them" },
      { id: "pause", label: "Pause" },
    ],
    advice: "They belong to the work.",
    analysis: {
      confidence: "low",
      signals: { evidenceComplete: false, rulesClear: true, businessKnowledgeNeeded: false },
      options: [
        { id: "take", analysis: "Nothing is lost." },
        { id: "go-on", analysis: "Conflicts later." },
        { id: "made-up", analysis: "No." },
      ],
      recommended: "take",
      escalateWhen: "they are not yours",
    },
  };
  expect(gateFacts(gate).slice(2)).toEqual([
    "  Advice (low confidence):",
    "    They belong to the work.",
    "    Go on",
    "      Conflicts later.",
    "    Take them (the advisor's choice)",
    "      Nothing is lost.",
    "    The evidence is incomplete. Escalate when: they are not yours",
  ]);
});

test.for([
  ["t0500", ["T0500"]],
  ["T5000", []],
  ["number 999", ["T0999"]],
  ["T0500", []],
  ["zzz", []],
])("among 1,000 tasks, %s suggests %j", ([written, expected]) => {
  const tasks = Array.from({ length: 1000 }, (_, n) => ({
    id: `T${String(n).padStart(4, "0")}`,
    title: `Number ${n}`,
  }));
  expect(closest(written, tasks).map(({ id }) => id)).toEqual(expected);
});

test("a followed log goes on where it was after its middle is cut", () => {
  const lines = (from, to) => Array.from({ length: to - from }, (_, n) => `line ${from + n}\n`).join("");
  expect(newsIn(`${lines(0, 10)}[cut]\n${lines(400, 520)}`, lines(0, 500))).toBe(lines(500, 520));
});
