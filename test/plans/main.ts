import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Task } from "../../src/core/plan.ts";
import { markDone } from "../../src/formats/write-back.ts";
import { type LoadedPlan, loadPlan } from "../../src/host/plan-source.ts";
import { listPlans } from "./listing.ts";

interface Programs {
  cli: string;
  agent: string;
}

type Variants = Record<string, (text: string) => string>;

const bullets = (bullet: string) => (text: string) =>
  text.replace(/^([ \t]*)[-*+] (?=\[.\])/gm, `$1${bullet} `);
const ANY: Variants = {
  original: (text) => text,
  CRLF: (text) => text.replace(/\r?\n/g, "\r\n"),
  BOM: (text) => `\ufeff${text}`,
  tabs: (text) => text.replace(/^(?: {2})+/gm, (spaces) => "\t".repeat(spaces.length / 2)),
  "trailing spaces": (text) => text.replace(/(?=\r?\n)(?<!\r)/g, "  "),
};
const MARKDOWN: Variants = {
  "* bullets": bullets("*"),
  "+ bullets": bullets("+"),
  "numbered bullets": bullets("1."),
  "[X]": (text) => text.replaceAll("[x]", "[X]"),
  "a title above": (text) => `# My plan\n\n${text}`,
};

/** Returns the exit status. */
export async function main(
  plans: string,
  names: string[],
  scratch: string,
  programs?: Programs,
): Promise<number> {
  let failed = 0;
  for (const [index, { name, at, text, items, done }] of listPlans(plans).entries()) {
    if (names.length > 0 && !names.some((each) => name.includes(each))) continue;
    const project = path.join(scratch, String(index), "project");
    const file = path.join(project, at);
    try {
      const loaded = await readAs(file, text);
      const counts = [loaded.items.length, loaded.items.filter(({ done }) => done).length];
      assert.deepEqual(counts, [items, done]);
      assert.deepEqual(
        loaded.problems.filter(({ severity }) => severity === "error"),
        [],
      );
      for (const [variant, vary] of Object.entries({ ...ANY, ...(file.endsWith(".json") ? {} : MARKDOWN) })) {
        await checkVariant(file, vary(text), loaded).catch((error: Error) => {
          throw new Error(`with ${variant}: ${error.message}`);
        });
      }
      fs.writeFileSync(file, text);
      const ran = programs ? `; ${await run(project, file, loaded, programs)}` : "";
      console.log(`ok    ${name}: ${loaded.plan.format}, ${counts[0]} items, ${counts[1]} done${ran}`);
    } catch (error) {
      failed++;
      console.log(`FAIL  ${name}: ${(error as Error).message.slice(0, 2000)}`);
    }
  }
  return failed > 0 ? 1 : 0;
}

function readAs(file: string, text: string): Promise<LoadedPlan> {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return loadPlan(file, { independent: false });
}

async function checkVariant(file: string, text: string, expected: LoadedPlan): Promise<void> {
  const shape = ({ items, plan }: LoadedPlan): unknown => [
    plan.format,
    items,
    plan.tasks.map(({ spec, line, ...task }) => task),
  ];
  const loaded = await readAs(file, text);
  assert.deepEqual(shape(loaded), shape(expected));

  const { plan, tag } = loaded;
  const open = plan.tasks.filter(({ done }) => !done);
  const marked = markDone(plan.format, file, text, open, { tag, done: true });
  const unmarked = (source: string): string =>
    source.replace(/\[[ xX~-]\]|("(?:passes|status|lifecycle|done)"\s*:\s*)[\w"-]+/g, "$1");
  assert.ok(unmarked(marked) === unmarked(text), "write-back changed more than marks");
  assert.ok(
    markDone(plan.format, file, marked, open, { tag, done: true }) === marked,
    "a second write-back changed it",
  );
  if (loaded.marked.length > 0) assert.deepEqual(openIn(await readAs(file, marked)), []);
}

function openIn({ plan }: LoadedPlan, among: (task: Task) => boolean = () => true): string[] {
  return plan.tasks.filter((task) => !task.done && among(task)).map(({ id }) => id);
}

/** Runs the plan to its end, or to a step that only a person may take. */
async function run(
  project: string,
  file: string,
  loaded: LoadedPlan,
  { cli, agent }: Programs,
): Promise<string> {
  if (openIn(loaded).length === 0) return "nothing to run";
  const log = path.join(project, "..", "checks.log");
  const env = { ...process.env, STEPWELL_HOME: path.join(project, "..", "home") };
  const call = (program: string, ...args: string[]) =>
    spawnSync(program, args, { cwd: project, env, encoding: "utf8", maxBuffer: 2 ** 28 });
  call("git", "init", "-q", "-b", "main");
  call("git", "config", "user.name", "Test");
  call("git", "config", "user.email", "test@example.com");
  call("git", "add", ".");
  call("git", "commit", "-q", "-m", "Add the plan");
  fs.writeFileSync(log, "");
  const options = [
    "--yes",
    "--agent-command",
    `"${process.execPath}" "${agent}"`,
    "--check",
    `echo run >> "${log}"`,
  ];
  const { status, stdout, stderr } = call(process.execPath, cli, "run", file, ...options);
  assert.ok(status === 0 || status === 3, `exit status ${status}\n${stderr}${stdout.slice(-1000)}`);

  const state: {
    branch: string;
    gates: { kind: string; question: string }[];
    tasks: { id: string; state: string }[];
  } = JSON.parse(call(process.execPath, cli, "status", "--json").stdout);
  assert.deepEqual(
    state.gates
      .filter(({ kind }) => kind !== "your-step")
      .map(({ kind, question }) => `${kind}: ${question}`),
    [],
  );
  const landed = new Set(call("git", "ls-tree", "--name-only", state.branch).stdout.split("\n"));
  const hasLanded = ({ id }: Task): boolean => landed.has(`done-${id}.txt`);
  if (status === 0)
    assert.deepEqual(
      openIn(loaded, (task) => !task.byPerson && !hasLanded(task)),
      [],
    );
  const source = call(
    "git",
    "show",
    `${state.branch}:${path.relative(project, file).replaceAll(path.sep, "/")}`,
  );
  if (loaded.marked.length > 0)
    assert.deepEqual(openIn(await readAs(file, source.stdout), hasLanded), [], "landed tasks are not marked");
  const checks = fs.readFileSync(log, "utf8").split("\n").length - 1;
  return `${status === 0 ? "completed" : "waits for a person"}, ${checks} runs of the check`;
}
