// What a step in flight can need from a person: a permission, or the mending of a fault.
import { gatesOf, openSteps, type State } from "../state.ts";
import type { Stall } from "../steps.ts";
import { oneLine } from "../text.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";
import { askCannotRun } from "./commands.ts";

/** A step's id outlives a restart, so an answer given meanwhile is found by the same request. */
export function permissionKey(step: string, action: string): string {
  return `${step}\n${action}`;
}

export function askPermission(turn: Turn, step: string, action: string): void {
  const { t } = turn;
  const subject = permissionKey(step, action);

  const task = turn.state.steps.get(step)?.step.units[0];
  turn.ask({
    kind: "permission",
    question: task
      ? t`The agent on task ${task} asks for permission: ${oneLine(action)}`
      : t`An agent asks for permission: ${oneLine(action)}`,
    detail: action,
    options: [
      {
        id: "once",
        label: "Allow once",
        detail: "It is asked again the next time.",
        risk: "It runs with your rights.",
      },
      { id: "run", label: "Allow for this run", detail: "Any of the run's agents may do this very thing." },
      { id: "project", label: "Allow for this project", detail: "Also in later runs in this repository." },
      {
        id: "deny",
        label: "Refuse",
        detail: "The agent has to find another way.",
        text: { required: false, prompt: "Why, for the agent (optional)" },
      },
    ],
    subject,
  });
}

export const answerPermission: AnswerHandler = (turn, { gate, option, text }) => {
  const key = gate.subject ?? "";
  if (option === "deny")
    return turn.emit({
      type: "permission-answered",
      key,
      allowed: false,
      reason: turn.t`The user refused. ${text}`.trim(),
    });
  const lasting = option === "run" || option === "project";
  if (lasting) turn.emit({ type: "permission-granted", action: gate.detail, scope: option });
  const alike = lasting
    ? gatesOf(turn.state, "permission").filter(({ detail }) => detail === gate.detail)
    : [];
  turn.withdraw(alike);
  for (const { subject = "" } of [gate, ...alike])
    turn.emit({ type: "permission-answered", key: subject, allowed: true });
};

/** A run left alone must not hang on a question. */
export function expirePermission(turn: Turn, step: string, action: string): void {
  const key = permissionKey(step, action);
  const open = gatesOf(turn.state, "permission").filter(({ subject }) => subject === key);
  if (open.length === 0) return;
  turn.withdraw(open);
  turn.emit({
    type: "permission-answered",
    key,
    allowed: false,
    reason: turn.t`Nobody answered in time. Find another way, or report that you are blocked.`,
  });
}

/** Ids of the steps that wait for a permission. */
export function askingSteps(state: State): Set<string | undefined> {
  return new Set(gatesOf(state, "permission").map((gate) => gate.subject?.split("\n", 1)[0]));
}

/** Questions, advice and waits that nothing waits for any more. */
export function dropStale(turn: Turn): void {
  const { state } = turn;
  turn.withdraw(
    gatesOf(state, "permission").filter((gate) => !state.steps.has(gate.subject?.split("\n", 1)[0] ?? "")),
  );
  const steps = openSteps(state);
  const mending = steps.some(({ kind }) => kind === "adopt" || kind === "restore");
  for (const step of steps) {
    // What it sees is about to change, and another look follows.
    if (step.kind === "preflight" && mending) turn.callOff(step.id);
    if (step.kind === "advise" && !state.gates.has(step.gate)) turn.callOff(step.id);
    if (step.kind === "wait" && state.outages.size === 0) turn.callOff(step.id);
  }
}

export function onStalled(turn: Turn, id: string, { message, setup }: Stall): void {
  turn.emit({ type: "step-stalled", id });
  if (turn.state.ended) return turn.emit({ type: "noted", text: message, units: [] });
  if (setup !== undefined) return askCannotRun(turn, setup, message);
  turn.ask({
    kind: "fault",
    question: turn.t`Stepwell cannot go on: ${oneLine(message, 300)}`,
    detail: oneLine(message, 300) === message ? "" : message,
    options: [
      { id: "retry", label: "Try again", detail: "For when you have mended the cause. No work was lost." },
      STOP,
    ],
    recommended: "retry",
  });
}

export const answerFault: AnswerHandler = (turn) => turn.emit({ type: "stalls-lifted" });
