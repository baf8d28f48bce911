import type { Event, RunCreated } from "../events.ts";
import { initialState } from "../evolve.ts";
import { groupTasks } from "../grouping.ts";
import type { Plan } from "../plan.ts";
import type { AgentSpec, Commands } from "../settings.ts";
import type { State } from "../state.ts";
import { count, duration, oneLine, shortCommit } from "../text.ts";
import { type AnswerHandler, Turn } from "../turn.ts";
import { runBudget } from "./budgets.ts";
import { cancel } from "./lifecycle.ts";

const TASKS_SHOWN = 60;

export function createRun(fields: Omit<RunCreated, "type" | "groups">, at: number): Event[] {
  const { plan, settings } = fields;
  const left = plan.tasks.filter((task) => !task.done);
  const created: RunCreated = { type: "run-created", ...fields, groups: groupTasks(plan, left, settings) };
  const turn = new Turn(initialState(created, at), at);
  const detail = describeForApproval(turn.state);
  if (settings.preapproved) {
    turn.emit({ type: "noted", text: detail, units: [] });
    turn.emit({ type: "plan-approved" });
  } else {
    turn.ask({
      kind: "before-implementation",
      question: `Run “${oneLine(plan.title, 80)}”: ${count(left.length, "task")}, onto ${fields.branch}?`,
      detail,
      options: [
        { id: "approve", label: "Approve", detail: "Starts the work, and allows the commands shown to run." },
        { id: "cancel", label: "Cancel", detail: "Ends the run. Nothing has been changed." },
      ],
      recommended: "approve",
      reason:
        "The plan has no errors. To change it, edit its file first: the changes are shown before work starts.",
    });
  }
  return [created, ...turn.events];
}

export const answerApproval: AnswerHandler = (turn, { option }) => {
  if (option === "approve") turn.emit({ type: "plan-approved" });
  else cancel(turn);
};

/** In full, never shortened: a person approves the very text that will run. */
export function listCommands(commands: Commands): string[] {
  return [
    ...commands.setup.map((command) => `  set-up: ${command}`),
    ...commands.checks.map(({ command, paths, when }) => {
      const limits = [when === "phase" && "at the end of a phase", paths && `for ${paths.join(", ")}`].filter(
        Boolean,
      );
      return `  check${limits.length > 0 ? ` (${limits.join(", ")})` : ""}: ${command}`;
    }),
    ...commands.teardown.map((command) => `  teardown: ${command}`),
    ...commands.relock.map(({ file, command }) => `  after a conflict in ${file}: ${command}`),
  ];
}

export function listOwnChecks(tasks: Plan["tasks"]): string[] {
  return tasks.flatMap((task) => task.verify.map((command) => `  check of task ${task.id}: ${command}`));
}

function describeAgent(agent: AgentSpec): string {
  if (agent.kind === "command") return agent.command;
  const variables = Object.entries(agent.env).map(([name, value]) => `${name}=${value}`);
  return `${agent.name} (${[...variables, agent.command, ...agent.args].join(" ")})`;
}

function describeForApproval(state: State): string {
  const { plan, settings, base } = state;
  const { agents } = settings;
  const left = plan.tasks.filter((task) => !task.done);
  const units = [...state.units.values()];
  const commands = [...listCommands(settings.commands), ...listOwnChecks(left)];
  const others = Object.entries({ ...agents.roles, stronger: agents.stronger, fallback: agents.fallback });
  const reviews =
    units.filter((unit) => unit.level >= "L2").length * 2 + (settings.review ? plan.phases.length : 0);
  const budget = runBudget(state);
  const unchecked = settings.commands.checks.length === 0;
  const risks = [
    ...(unchecked
      ? ["There are no project checks. A task with no check of its own will be unverified."]
      : []),
    ...(settings.review ? [] : ["Reviews are off for L0 and L1 tasks and for phases."]),
    ...state.risks,
  ];
  return [
    `Plan: ${oneLine(plan.title)}, from ${base.branch} at ${shortCommit(base.commit)}`,
    ...left.slice(0, TASKS_SHOWN).map((task) => `  ${task.id} ${oneLine(task.title, 100)} (${task.level})`),
    ...(left.length > TASKS_SHOWN ? [`  and ${count(left.length - TASKS_SHOWN, "more task")}`] : []),
    "Commands:",
    ...(commands.length > 0 ? commands : ["  none"]),
    `Agents, up to ${settings.jobs} at once:`,
    `  ${describeAgent(agents.default)}`,
    ...others.flatMap(([role, agent]) => (agent ? `  ${role}: ${describeAgent(agent)}` : [])),
    `Forecast: about ${count(units.length + reviews, "agent call")}` +
      (unchecked ? "" : `, and up to ${units.length + 1} times as long in checks as one round of them takes`),
    `Budget: ${budget.dispatches} agent calls, ${duration(budget.minutes * 60_000)} of agent time, $${budget.cost}`,
    ...(risks.length > 0 ? ["Risks:", ...risks.map((risk) => `  ${oneLine(risk, 400)}`)] : []),
  ].join("\n");
}
