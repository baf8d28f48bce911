import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { MOST_REQUESTS } from "../../src/agents/model/loop.ts";
import type { ChatModel, LanguageModel, Message } from "../../src/agents/model/port.ts";
import type { AgentSpec } from "../../src/core/settings.ts";
import { editorModels } from "../agents/editor-models.ts";
import { createBench, reviewer } from "../agents/fixtures.ts";
import { first, inOrder, type Move, ScriptedModel } from "../agents/scripted-model.ts";

const EDITOR: AgentSpec = { kind: "editor", name: "editor" };
const done = { submit: { outcome: "done" } };
const because = (reason: string, words: string) => ({ reason, message: expect.stringContaining(words) });

function prepare(files: Record<string, string> = {}, changes: Partial<ChatModel> = {}) {
  const model = new ScriptedModel();
  const bench = createBench(files, editorModels(model, changes));
  /** What the model is told after it calls a tool. */
  const call = async (name: string, input: object): Promise<string> => {
    model.script = inOrder({ call: name, input }, done);
    await bench.dispatch(EDITOR);
    const [result] = (JSON.parse(model.told) as Message[]).at(-1)?.parts ?? [];
    return result?.kind === "result" ? result.text : "";
  };
  return { model, bench, call };
}

const failing = (kind: string, message: string): Partial<ChatModel> => ({
  request() {
    throw Object.assign(new Error(message), { kind });
  },
});

test("it lists, searches, reads, edits and deletes", async () => {
  const { bench, call } = prepare({ "src/a.js": "one\ntwo\ntwo\n", ".gitignore": "out\n" });
  bench.write({ "out/a.js": "two", "new.js": "Two" });
  expect(await call("list_folder", {})).toBe(".gitignore\nnew.js\nout/\nsrc/");
  expect(await call("search", { pattern: "t.o" })).toBe("src/a.js:2:two\nsrc/a.js:3:two");
  expect(await call("search", { pattern: "two", ignoreCase: true, namesOnly: true })).toBe(
    "new.js\nsrc/a.js",
  );
  expect(await call("search", { pattern: "(" })).toMatch(/^Error: /);
  expect(await call("read_file", { path: "src/a.js", from: 2, to: 2 })).toBe("two\n\n[Lines 2 to 2 of 3.]");
  expect(await call("edit_file", { path: "src/a.js", old: "two", new: "2" })).toContain("occurs 2 times");
  expect(await call("edit_file", { path: "src/a.js", old: "three", new: "3" })).toContain("is not in");
  await call("edit_file", { path: "src/a.js", old: "two", new: "$&", all: true });
  expect(bench.read("src/a.js")).toBe("one\n$&\n$&\n");
  await call("delete_file", { path: "new.js" });
  expect(bench.exists("new.js")).toBe(false);
  expect(await call("read_file", { path: "new.js" })).toContain("no such file");
  expect(await call("read_file", { path: "src" })).toContain("not a file");
});

test("an edit keeps a file's line endings, and leaves other encodings alone", async () => {
  const { bench, call } = prepare({ "a.txt": "one\r\ntwo\r\n" });
  await call("edit_file", { path: "a.txt", old: "one\ntwo", new: "1\n2" });
  expect(bench.read("a.txt")).toBe("1\r\n2\r\n");
  fs.writeFileSync(path.join(bench.root, "b.txt"), Buffer.from("café one", "latin1"));
  expect(await call("edit_file", { path: "b.txt", old: "one", new: "1" })).toContain("not UTF-8");
});

test("rewriting a file keeps its line endings, and one with both kinds can be edited", async () => {
  const { bench, call } = prepare({ "a.txt": "one\r\ntwo\r\n", "mixed.txt": "one\r\ntwo\r\nthree\n" });
  await call("write_file", { path: "a.txt", text: "one\n2\n" });
  await call("edit_file", { path: "mixed.txt", old: "one\ntwo", new: "1\n2" });
  expect([bench.read("a.txt"), bench.read("mixed.txt")]).toEqual(["one\r\n2\r\n", "1\r\n2\r\nthree\n"]);
});

test("text that overlaps itself does not occur only once", async () => {
  const { call } = prepare({ "a.txt": "}\n}\n}\n" });
  expect(await call("edit_file", { path: "a.txt", old: "}\n}", new: "}\nx\n}" })).toContain("occurs 2 times");
});

test("binary and huge files are neither read nor edited", async () => {
  const { bench, call } = prepare({ "a.bin": "a\0b" });
  bench.write({ "huge.txt": "a".repeat(17 * 2 ** 20) });
  expect(await call("edit_file", { path: "a.bin", old: "a", new: "c" })).toContain("not text");
  expect(await call("read_file", { path: "huge.txt" })).toContain("too large");
});

test("no tool leaves the slot through a link", async () => {
  const { bench, call } = prepare();
  bench.write({ "../outside/note": "private" });
  fs.symlinkSync(path.join(bench.scratch, "outside"), path.join(bench.root, "link"));
  expect(await call("read_file", { path: "link/note" })).toContain("refused");
  expect(await call("list_folder", { path: "link" })).toContain("refused");
  expect(await call("search", { pattern: "private" })).toBe("No match.");
  expect(await call("write_file", { path: "link/note", text: "" })).toContain("outside your working folder");
  expect(await call("delete_file", { path: "link/note" })).toContain("outside your working folder");
  expect(bench.read("../outside/note")).toBe("private");
});

test("what a tool returns is bounded, and a command's end is kept", async () => {
  const long = `${"a line of text\n".repeat(20_000)}the end\n`;
  const { call } = prepare({ "long.txt": long, "wide.txt": "x".repeat(100_000) }, { maxInputTokens: 12_000 });
  const results = [
    await call("run_command", { command: "cat long.txt" }),
    await call("read_file", { path: "long.txt" }),
    await call("read_file", { path: "wide.txt" }),
    await call("search", { pattern: "line" }),
  ];
  expect(results.filter(({ length }) => length > 4100)).toEqual([]);
  expect(results[0]).toMatch(/cut.*the end\n\[Exit status 0\.\]$/s);
  expect(results[1]).toMatch(/\[Lines 1 to \d+ of 20001\.\]$/);
});

test("a command that takes too long is ended, and the model goes on", async () => {
  const { call } = prepare({ "a.txt": "" });
  expect(await call("run_command", { command: "tail -f a.txt", seconds: 0.2 })).toContain("took too long");
});

test("a role is offered only its own tools, and of the editor's only those of MCP servers", async () => {
  const offered: string[][] = [];
  const { bench } = prepare(
    {},
    {
      async *request(_, tools) {
        offered.push(tools.map(({ name }) => name));
        yield { kind: "call", id: "1", name: "submit_result", input: { outcome: "done", findings: [] } };
      },
    },
  );
  await bench.dispatch(EDITOR, { anchor: reviewer });
  await bench.dispatch(EDITOR);
  const [reviewers = [], implementers = []] = offered;
  expect(reviewers).toEqual(["read_file", "list_folder", "search", "run_command", "submit_result"]);
  expect(implementers.filter((name) => !reviewers.includes(name))).toEqual([
    "write_file",
    "edit_file",
    "delete_file",
    "mcp_notes_recall",
  ]);
});

test("malformed calls go back as errors, five times in a row at most", async () => {
  const { model, bench, call } = prepare();
  expect(await call("run_in_terminal", {})).toMatch(/^Error: There is no tool.*read_file/);
  expect(await call("write_file", { file: 1 })).toMatch(/^Error: .*not valid.*path/s);
  model.script = () => ({ call: "write_file", input: [] });
  expect(await bench.dispatch(EDITOR)).toMatchObject({ ending: { kind: "invalid" }, usage: { requests: 5 } });
});

test("a model that goes round in circles is stopped", async () => {
  const { model, bench } = prepare();
  model.script = () => ({ call: "list_folder", input: {} });
  expect(await bench.dispatch(EDITOR)).toMatchObject({
    ending: { kind: "timeout" },
    usage: { requests: MOST_REQUESTS },
  });
});

test("one broken stream costs no context, and none of its calls is run", async () => {
  const { model, bench } = prepare();
  model.script = first([{ broken: true }, done]);
  expect(await bench.dispatch(EDITOR)).toMatchObject({ ending: { kind: "result" }, usage: { requests: 2 } });
  expect(bench.exists("from-a-broken-stream")).toBe(false);
});

test.each<[string, Partial<ChatModel>, object]>([
  ["no consent", failing("consent", "Denied."), because("login", "Allow Stepwell")],
  ["no quota", failing("quota", "Used up."), because("rate-limit", "Used up.")],
  ["a block", failing("blocked", "Blocked."), because("outage", "Blocked.")],
  ["a model that has gone", failing("not-found", ""), because("cannot-start", "no longer")],
  ["too many tokens", failing("other", "Message exceeds token limit."), { kind: "overflow" }],
  ["a brief that does not fit", { maxInputTokens: 100 }, { kind: "overflow" }],
  ["no way to count tokens", { countTokens: () => Promise.reject(new Error("No.")) }, { kind: "result" }],
])("the ending with %s", async (_, changes, ending) => {
  const { model, bench } = prepare({}, changes);
  model.script = inOrder(done);
  expect((await bench.dispatch(EDITOR)).ending).toMatchObject(ending);
});

test("a model is chosen by id, family or name, and it takes an editor that has one", async () => {
  const { model, bench } = prepare();
  model.script = inOrder(done);
  for (const name of ["other", "other-family", "the other model"])
    await bench.dispatch({ ...EDITOR, model: name });
  expect(model.requests.map((request) => request.model)).toEqual(["other", "other", "other"]);
  expect((await bench.dispatch({ ...EDITOR, model: "huge" })).ending).toMatchObject(
    because("cannot-start", "scripted, other"),
  );

  const none: LanguageModel = { ...editorModels(model), models: async () => [] };
  expect((await createBench({}, none).dispatch(EDITOR)).ending).toMatchObject(because("login", "Sign in"));
  expect((await createBench().dispatch(EDITOR)).ending).toMatchObject(
    because("cannot-start", "Open this run in the editor"),
  );
});

test("a provider that ignores cancelling holds up neither a time-out nor a cancel", async () => {
  const asked = vi.fn(() => new Promise<never>(() => {}));
  const { bench } = prepare({}, { request: () => ({ [Symbol.asyncIterator]: () => ({ next: asked }) }) });
  const stop = new AbortController();
  const running = bench.dispatch(EDITOR, { signal: stop.signal });
  await vi.waitFor(() => expect(asked).toHaveBeenCalled(), 60_000);
  stop.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  expect((await bench.dispatch(EDITOR, { silenceMs: 50 })).ending.kind).toBe("timeout");
});

test("a brief that leaves too little room hands over before any request is paid for", async () => {
  const { bench } = prepare({}, { countTokens: async () => 70_000 });
  const { ending, usage } = await bench.dispatch(EDITOR, { handsOver: true });
  expect([ending, usage.requests]).toEqual([{ kind: "handover", message: expect.any(String) }, 0]);
});

test.each<[string, Move, object]>([
  ["a result wins", done, { kind: "result" }],
  ["an edit is not made", { write: "late.txt", text: "" }, { kind: "handover" }],
  ["an error costs only the note", { status: 429, message: "Slow down." }, { kind: "handover" }],
])("in place of a handover note, %s", async (_, move, ending) => {
  const { model, bench } = prepare();
  model.script = inOrder({ run: "ls", fills: 0.65 }, move);
  expect((await bench.dispatch(EDITOR, { handsOver: true })).ending).toMatchObject(ending);
  expect(bench.exists("late.txt")).toBe(false);
});
