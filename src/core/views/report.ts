// report.md: a reader must be able to tell from it alone what was proved and what was not.
import type { CheckResult } from "../checks.ts";
import type { Requirement, Task } from "../plan.ts";
import type { Finding } from "../results.ts";
import { isDelivered } from "../stages/audit.ts";
import { ownChecks } from "../stages/commands.ts";
import { agentFor } from "../stages/outages.ts";
import type { State, Unit } from "../state.ts";
import { count, duration, shortCommit, some } from "../text.ts";
import { CHECK_WORDS } from "./history.ts";
import { bullets, code, document, plain, section, table } from "./markdown.ts";
import { runView } from "./run.ts";
import { isByPerson, isVerified } from "./tasks.ts";
import type { RunView, TaskView } from "./types.ts";

const LEVELS =
  "L0 changes no behaviour. L1 is reviewed after it lands. L2 is reviewed twice before it lands. L3 is L2 with a person's sign-off.";

export function renderReport(state: State): string {
  const view = runView(state, { live: false });
  const units = [...state.units.values()];
  const kept = units.filter((unit) => unit.need !== "skipped");
  return document(
    `# ${plain(state.plan.title)}`,
    summary(state, view),
    section(
      "## What was not proved",
      bullets([
        ...view.caveats.map((each) => plain(each)),
        ...weakRequirements(state),
        ...kept.flatMap(doubts),
      ]) || noDoubts(view),
    ),
    section("## Checks on the final tree", finalChecks(state)),
    section(
      "## Requirements",
      table(["Requirement", "Verdict", "Tasks and commits", "Evidence"], requirementRows(state)),
    ),
    section("## Tasks", ...phaseTables(state, view), view.tasks.length > 0 ? LEVELS : ""),
    section(
      "## What the agents say they did",
      bullets(kept.filter((unit) => unit.attempts > 0).map(account)),
    ),
    section(
      "## Open findings",
      bullets([
        ...new Set(
          kept.flatMap((unit) =>
            [...unit.openFindings, ...unit.findings].map((each) => finding(`Task ${unit.id}`, each)),
          ),
        ),
        ...[...state.phases.values()].flatMap(({ phase, findings }) =>
          findings.map((each) => finding(`Phase ${phase.id}`, each)),
        ),
      ]),
    ),
    section(
      "## Decisions",
      table(
        ["Id", "Task", "By", "Decision"],
        state.decisions.map((each) => [each.id, plain(each.task ?? ""), each.by, plain(each.summary, 2000)]),
      ),
    ),
    section(
      "## To try by hand",
      bullets([...kept, ...units.filter((unit) => unit.skipped?.kind === "by-hand")].flatMap(toTry)),
    ),
    section("## What is left", bullets(leftOver(view))),
    section("## Workspace", bullets(state.workspace.map(({ grade, text }) => `${grade}: ${plain(text)}`))),
    section("## Time and cost", cost(state)),
  );
}

function summary(state: State, view: RunView): string {
  const tally = (wanted: TaskView["state"]): number =>
    view.tasks.filter((task) => task.state === wanted).length;
  const skipped = tally("skipped") > 0 ? `, ${tally("skipped")} skipped` : "";
  const standing = state.ended ? `is **${state.ended.outcome}**` : "has **not finished**";
  return [
    `Run ${code(state.run)} ${standing}: ${tally("accepted")} of ${count(view.tasks.length, "task")} accepted${skipped}.`,
    `Branch ${code(state.branch)} is at ${code(shortCommit(state.tip))}, built on ${code(state.base.branch)} at ${code(shortCommit(state.base.commit))}.`,
    `Stepwell ran every check named here itself. Summaries are the word of the agent ${code(agentFor(state, "implementer").name)}, and reviews that of ${code(agentFor(state, "reviewer").name)}.`,
    state.plan.goal && `\nGoal: ${plain(state.plan.goal, 1500)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function noDoubts(view: RunView): string {
  return view.mode === "completed"
    ? "Nothing was skipped or waived, and every task passed a check. The checks prove only what they test."
    : "The run has not completed: see what is left.";
}

function doubts(unit: Unit): string[] {
  const task = `Task ${plain(unit.id)}`;
  return [
    ...(unit.provesNothing ?? []).map(
      (command) => `${task}: its check ${code(command)} passed before the change, so it proves nothing.`,
    ),
    ...(unit.attempt?.concerns ?? []).map((concern) => `${task}: ${plain(concern)}.`),
    ...(unit.attempt?.alreadyDone
      ? [`${task}: the agent changed nothing, and said: ${plain(unit.attempt.summary)}`]
      : []),
  ];
}

function outcomeOf(result: CheckResult): string {
  const { tests } = result;
  const counts = tests ? ` (${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped)` : "";
  return `${CHECK_WORDS[result.status]}${result.flaky ? " on a rerun" : ""}${counts}`;
}

function finalChecks(state: State): string {
  const stale = state.ended?.outcome !== "completed";
  if (state.auditResults.length === 0)
    return stale ? "The audit has not run." : "There were no checks to run.";
  const before = ({ command, unit }: CheckResult): string => {
    const idle = state.units.get(unit ?? "")?.provesNothing;
    const base = state.baseResults.find((each) => each.command === command);
    if (unit === undefined) return base ? outcomeOf(base) : "not run";
    return idle ? (idle.includes(command) ? "passed" : "did not pass") : "not run";
  };
  const rows = state.auditResults.map((result) => [
    code(result.command),
    result.unit === undefined ? "the project" : `task ${plain(result.unit)}`,
    outcomeOf(result),
    before(result),
    String(result.exit ?? "none"),
    duration(result.ms),
    code(result.log),
  ]);
  const tree = `${stale ? "The last audit ran" : "Run"} on tree ${code(shortCommit(state.auditResults[0]?.tree ?? ""))}. \`stepwell log --full <task>\` shows logs.`;
  return `${table(["Check", "Of", "Result", "Before the work", "Exit", "Time", "Log"], rows)}\n\n${tree}`;
}

function passedChecks(unit: Unit): string[] {
  const results = unit.evidence.flatMap((each) => (each.type === "check" ? each.result : []));
  const latest = new Map(results.map((result) => [result.command, result]));
  return [...latest.values()].map((result) => {
    const idle = result.unit !== undefined && unit.provesNothing?.includes(result.command);
    return `${code(result.command)} ${CHECK_WORDS[result.status]}${idle ? " (proves nothing)" : ""}`;
  });
}

function reviewOf(unit: Unit): string {
  const signed = unit.evidence.some(({ type }) => type === "sign-off") ? ", signed off" : "";
  const reworks = unit.evidence.filter((each) => each.type === "review" && !each.passed).length;
  if (unit.reviewed) return `passed${reworks > 0 ? ` after ${count(reworks, "rework")}` : ""}${signed}`;
  return (reworks > 0 ? "critical findings" : unit.level === "L0" ? "none (L0)" : "none") + signed;
}

function commitsOf(unit: Unit | undefined): string {
  return unit?.commits.map((commit) => code(shortCommit(commit))).join(" ") ?? "";
}

function account(unit: Unit): string {
  const { summary = "", files = [] } = unit.attempt ?? {};
  const changed = files.length > 0 ? ` Changed: ${some(files.map(code), 8)}.` : "";
  const failures =
    unit.failures.length > 0
      ? ` Sent back because: ${plain(unit.failures.map((each) => each.summary).join(" "), 400)}`
      : "";
  return `Task ${plain(unit.id)}: ${plain(summary) || "(no summary)"}${changed}${failures}`;
}

function coveringTasks({ plan }: State): Map<string, Task[]> {
  const covering = new Map<string, Task[]>(plan.requirements.map(({ id }) => [id, []]));
  for (const task of plan.tasks) for (const id of task.covers) covering.get(id)?.push(task);
  return covering;
}

const PROVED = "each task has a check of its own that failed before and passes now";

/** The project's checks passed before the work too, so they show only that nothing broke. */
function verdictOn(state: State, tasks: Task[]): string {
  const units = tasks.map((task) => state.unitOfTask.get(task.id));
  if (tasks.length === 0 || !tasks.every((task) => isDelivered(state, task))) return "**not met**";
  const failing = new Set(
    state.auditResults.filter(({ status }) => status !== "passed").map(({ command }) => command),
  );
  const proves = (unit?: Unit): boolean =>
    !!unit?.provesNothing &&
    ownChecks(state, unit).some(
      ({ command }) => !unit.provesNothing?.includes(command) && !failing.has(command),
    );
  if (units.every(proves)) return PROVED;
  return units.every((unit) => unit && isVerified(unit))
    ? "**not proved**: the checks show only that nothing broke"
    : "**not proved**: no check vouches for it";
}

function weakRequirements(state: State): string[] {
  const verdicts = [...coveringTasks(state)]
    .filter(([, tasks]) => tasks.length > 0)
    .map(([id, tasks]) => [plain(id), verdictOn(state, tasks)]);
  return verdicts
    .filter(([, verdict]) => verdict !== PROVED)
    .map(([id, verdict]) => `Requirement ${id} is ${verdict}.`);
}

function requirementRows(state: State): string[][] {
  const covering = coveringTasks(state);
  const evidence = (task: Task): string => {
    const unit = state.unitOfTask.get(task.id);
    if (!unit) return "ticked in the plan, not verified here";
    if (!isDelivered(state, task)) return `**${unit.need === "skipped" ? "skipped" : "not done"}**`;
    return `${isVerified(unit) ? passedChecks(unit).join(", ") : "**unverified**"}; review: ${reviewOf(unit)}`;
  };
  return state.plan.requirements.map(({ id, priority, text }: Requirement) => {
    const tasks = covering.get(id) ?? [];
    return [
      `${plain(id)} (${priority}): ${plain(text)}`,
      verdictOn(state, tasks),
      tasks.map((task) => `${plain(task.id)} ${commitsOf(state.unitOfTask.get(task.id))}`.trim()).join(", "),
      tasks.map((task) => `${plain(task.id)}: ${evidence(task)}`).join(". ") || "**No task covers it**",
    ];
  });
}

function phaseTables(state: State, view: RunView): string[] {
  const rows = new Map<number, string[][]>(view.phases.map(({ id }) => [id, []]));
  for (const task of view.tasks) {
    const unit = state.unitOfTask.get(task.id);
    const tried = unit && unit.need !== "skipped" && unit.startedAt !== undefined;
    rows
      .get(task.phase)
      ?.push([
        `${plain(task.id)} ${plain(task.title, 120)}`,
        task.state + (task.note && ` (${plain(task.note)})`),
        task.level,
        String(task.attempts),
        commitsOf(unit),
        tried ? passedChecks(unit).join(", ") || "none" : "",
        tried ? reviewOf(unit) : "",
      ]);
  }
  const head = ["Task", "State", "Level", "Attempts", "Commits", "Checks", "Review"];
  return view.phases.map(({ id, title }) =>
    section(`### Phase ${id}${title && `: ${plain(title)}`}`, table(head, rows.get(id) ?? [])),
  );
}

function finding(owner: string, { severity, file, line, message }: Finding): string {
  return `**${severity}**, ${plain(owner)}${file ? `, ${code(line ? `${file}:${line}` : file)}` : ""}: ${plain(message, 2000)}`;
}

function toTry(unit: Unit): string[] {
  if (unit.skipped) return unit.tasks.map((task) => `[ ] Task ${plain(task.id)}: ${plain(task.title)}`);
  const unverified =
    unit.need === "accepted" && !isByPerson(unit) && !isVerified(unit) && unit.level !== "L0";
  const items = [
    ...(unit.attempt?.tryByHand ?? []),
    ...(unverified ? unit.tasks.map((task) => `${task.title} (no check proved it)`) : []),
  ];
  return items.map((item) => `[ ] Task ${plain(unit.id)}: ${plain(item)}`);
}

function leftOver(view: RunView): string[] {
  return [
    ...view.gates.map((gate) => `Gate ${gate.id}: ${plain(gate.question)}`),
    ...view.tasks
      .filter((task) => task.state !== "accepted")
      .map(
        (task) =>
          `Task ${plain(task.id)} ${plain(task.title, 120)}: ${task.state}${task.lastFailure ? `. ${plain(task.lastFailure)}` : ""}`,
      ),
  ];
}

function cost({ usage, usageByRole, approvedAt, createdAt, ended, updatedAt }: State): string {
  return bullets([
    `From approval to ${ended ? "the end" : "the latest event"}, waiting included: ${duration((ended?.at ?? updatedAt) - (approvedAt ?? createdAt))}`,
    `Agents: ${count(usage.dispatches, "call")}, ${duration(usage.minutes * 60_000)}`,
    ...Object.entries(usageByRole).map(
      ([role, used]) =>
        `Of those, the ${role}: ${count(used.dispatches, "call")}, ${duration(used.minutes * 60_000)}${used.cost === undefined ? "" : `, $${used.cost.toFixed(2)}`}`,
    ),
    `Tokens: ${usage.tokens === undefined ? "unknown" : Math.round(usage.tokens)}`,
    `Cost: ${usage.cost === undefined ? "unknown" : `$${usage.cost.toFixed(2)}`}`,
  ]);
}
