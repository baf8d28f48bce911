import { lintCycles } from "./lint-cycles.ts";
import { isImported, type Place, type Plan, type Problem } from "./plan.ts";
import { oneLine } from "./text.ts";

/** Five to eight tasks is the aim; a few more are not worth a warning. */
const LARGEST_PHASE = 10;

/** Errors stop a plan from running; warnings are shown at approval. Takes linear time. */
export function lintPlan(plan: Plan): Problem[] {
  if (plan.tasks.length === 0) {
    return [
      error(
        {},
        'The plan has no tasks. Write each as a checkbox ("- [ ] Add login") or as a heading ("### 1.1 Add login"), or put their list under the heading "Tasks".',
      ),
    ];
  }
  const repeated = [...duplicates(plan.tasks, "task"), ...duplicates(plan.phases, "phase")];
  return [
    ...repeated,
    ...duplicates(plan.requirements, "requirement"),
    ...unknownDependencies(plan),
    // With an id that names two things, a cycle would be a guess.
    ...(repeated.length > 0 ? [] : lintCycles(plan)),
    ...badPaths(plan),
    ...coverage(plan),
    ...phaseSizes(plan),
    ...badVerification(plan),
    ...testsAlone(plan),
  ];
}

function error({ file, line }: Place, message: string): Problem {
  return { severity: "error", file, line, message };
}

function warning(place: Place, message: string): Problem {
  return { ...error(place, message), severity: "warning" };
}

function* duplicates(things: readonly (Place & { id: string | number })[], noun: string): Generator<Problem> {
  // Ids end up in file names, which some systems compare without case.
  const first = new Map<string, Place>();
  for (const thing of things) {
    const key = String(thing.id).toLowerCase();
    const earlier = first.get(key);
    if (!earlier) {
      first.set(key, thing);
      continue;
    }
    const where = earlier.line
      ? ` (first on line ${earlier.line}${earlier.file ? ` of ${earlier.file}` : ""})`
      : "";
    yield error(thing, `Duplicate ${noun} id ${thing.id}${where}. Give each ${noun} an id of its own.`);
  }
}

function* unknownDependencies(plan: Plan): Generator<Problem> {
  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  const phases = new Set(plan.phases.map((phase) => String(phase.id)));
  const unknown = "which is not in the plan. Correct the id or remove it.";
  for (const phase of plan.phases) {
    for (const id of phase.requires) {
      if (!phases.has(String(id)))
        yield error(phase, `Phase ${phase.id} requires unknown phase ${id}, ${unknown}`);
    }
  }
  for (const task of plan.tasks) {
    if (!phases.has(String(task.phase)))
      yield error(task, `Task ${task.id} is in unknown phase ${task.phase}, ${unknown}`);
    for (const { id, gate } of task.requires) {
      if (gate === "phase" ? phases.has(id) : tasks.has(id)) continue;
      const hint = phases.has(id) ? ` To wait for the whole phase, write "phase ${id}".` : "";
      yield error(
        task,
        `Task ${task.id} requires unknown ${gate === "phase" ? "phase" : "task"} ${id}, ${unknown}${hint}`,
      );
    }
    if (task.with === undefined) continue;
    const other = tasks.get(task.with);
    if (!other) yield error(task, `Task ${task.id} is to go with unknown task ${task.with}, ${unknown}`);
    else if (other.phase !== task.phase) {
      yield error(
        task,
        `Task ${task.id} of phase ${task.phase} is to go with ${other.id} of phase ${other.phase}, but a unit cannot span phases. Move one of them, or use "requires".`,
      );
    }
  }
}

/** Why a task may not name this path, if it may not. */
export function pathProblem(path: string): string | undefined {
  const outside = "is outside the repository";
  if (/^(?:[/\\]|~(?:[/\\]|$)|[a-z]+:[/\\]|[a-z]:|\$\{?HOME\b|%\w+%)/i.test(path)) return outside;
  let depth = 0;
  for (const part of path.split(/[/\\]/)) {
    // Windows takes ".git." and "git~1" for .git too.
    if (/^(?:\.git[. ]*|git~1)$/i.test(part)) return "is inside .git";
    if (part === "..") depth--;
    else if (part && part !== "." && part !== "**") depth++;
    if (depth < 0) return outside;
  }
  return undefined;
}

function* badPaths(plan: Plan): Generator<Problem> {
  for (const task of plan.tasks) {
    for (const path of task.files) {
      const problem = pathProblem(path);
      if (!problem) continue;
      yield error(
        task,
        `Task ${task.id} names "${oneLine(path)}", which ${problem}. Name the project's own files, from its root.`,
      );
    }
  }
}

function* coverage(plan: Plan): Generator<Problem> {
  const stated = new Set(plan.requirements.map((requirement) => requirement.id));
  const covered = new Set(plan.tasks.flatMap((task) => task.covers));
  for (const requirement of plan.requirements) {
    const { id } = requirement;
    if (!covered.has(id))
      yield warning(
        requirement,
        `No task covers requirement ${id}. Add "covers: ${id}" to the task that meets it.`,
      );
  }
  for (const task of plan.tasks) {
    for (const id of task.covers) {
      if (stated.has(id)) continue;
      yield warning(
        task,
        `Task ${task.id} covers unknown requirement ${oneLine(id, 60)}. Correct the id, or list it under "Requirements".`,
      );
    }
  }
}

function* phaseSizes(plan: Plan): Generator<Problem> {
  if (isImported(plan)) return;
  const sizes = new Map<number, number>();
  for (const task of plan.tasks) sizes.set(task.phase, (sizes.get(task.phase) ?? 0) + 1);
  for (const phase of plan.phases) {
    const size = sizes.get(phase.id) ?? 0;
    if (size === 0) {
      yield warning(
        phase,
        `Phase ${phase.id} has no tasks. Give each of its tasks a heading, such as "### ${phase.id}.1 Add login", or remove it.`,
      );
    } else if (size > LARGEST_PHASE) {
      yield warning(
        phase,
        `Phase ${phase.id} has ${size} tasks, which is a lot to review at once. Split it into phases of five to eight.`,
      );
    }
  }
}

const FAILING_TESTS = [
  /\b(?:write|add|create|author)\b(?: [\w-]+){0,2} (?:failing|red)(?: [\w-]+){0,2} (?:tests?|specs?)\b/i,
  /^\W*(?:failing (?:[\w-]+ )?tests? (?:for|of)\b|(?:tdd )?red\W{0,3}[:：\]–—-].*\btests?\b)/i,
  /\b(?:write|add|create)\b.{0,80}\btests?\b.{0,80}(?:\((?:tdd|red|failing|must fail|should fail)[^()]{0,30}\)|\b(?:fails?|failing) (?:initially|first|for now)\b|\bbefore (?:the )?implement)/i,
  /\bwrite (?:the )?(?:[\w-]+ )?tests? first\b|(?:编写|撰寫|先写|添加)失[败敗]的?.{0,6}(?:测试|測試)/i,
];

/** Whether a title says that its task writes tests ahead of their code. */
export function writesFailingTests(title: string): boolean {
  const start = title.slice(0, 400);
  return FAILING_TESTS.some((pattern) => pattern.test(start));
}

function* testsAlone(plan: Plan): Generator<Problem> {
  // An imported plan's tests are joined by its reader.
  if (isImported(plan)) return;
  const joined = new Set(plan.tasks.map((task) => task.with));
  for (const task of plan.tasks) {
    if (task.done || task.with !== undefined || joined.has(task.id) || !writesFailingTests(task.title))
      continue;
    yield warning(
      task,
      `Task ${task.id} writes failing tests, which cannot land by themselves. Add "with:" and the id of the task that makes them pass.`,
    );
  }
}

function* badVerification(plan: Plan): Generator<Problem> {
  for (const task of plan.tasks) {
    for (const command of task.verify) {
      const reason = whyItCannotRun(command);
      if (!reason) continue;
      yield warning(
        task,
        `Task ${task.id} is verified by "${oneLine(command, 80)}", which ${reason}. Give a command that ends by itself, with status 0 on success.`,
      );
    }
  }
}

function whyItCannotRun(command: string): string | undefined {
  if (command.includes("\n")) return undefined;
  const unquoted = command.replace(/\\.|"(?:[^"\\]|\\.)*"|'[^']*'/g, "_");
  if (/["']/.test(unquoted)) return "has an unclosed quote";
  if (/<[a-z][\w-]*>|(?:^|\s)(?:\.\.\.|…)(?:\s|$)|^(?:TODO|TBD)\b/i.test(unquoted))
    return "holds a placeholder";
  if (/^[\w.]+\([^()]*\)$/.test(unquoted)) return "is no shell command";
  if (/\s--watch(?:All)?(?:\s|$)|^(?:npm|pnpm|yarn) (?:run )?(?:start|dev|serve|watch)$/.test(unquoted)) {
    return "keeps running until it is stopped";
  }
  return undefined;
}
