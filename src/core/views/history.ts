import type { CheckResult } from "../checks.ts";
import type { Event } from "../events.ts";
import type { State } from "../state.ts";
import { count, duration, oneLine, shortCommit, some } from "../text.ts";
import { describeStep } from "./run.ts";
import type { Entry } from "./types.ts";

type Line = Pick<Entry, "text"> & Partial<Pick<Entry, "tone" | "log">> & { units?: string[] };

export const CHECK_WORDS: Record<CheckResult["status"], string> = {
  passed: "passed",
  failed: "failed",
  "could-not-run": "could not run",
  "already-failing": "was already failing",
};

/** The history that one turn's events make, given the state just after that turn. */
export function entriesOf(state: State, events: Event[], at: number): Entry[] {
  return events.flatMap((event) =>
    [describe(state, event) ?? []].flat().map(({ text, tone = "info", log, units }) => ({
      run: state.run,
      at,
      type: event.type,
      text,
      tone,
      tasks: (units ?? ("unit" in event ? [event.unit] : [])).flatMap(
        (id) => state.units.get(id)?.tasks.map((task) => task.id) ?? id,
      ),
      ...(log && { log }),
    })),
  );
}

function describeCheck(event: Extract<Event, { type: "checked" }>, result: CheckResult): Line | [] {
  const units = result.unit === undefined ? event.units : [result.unit];
  const command = `“${oneLine(result.command, 80)}”`;
  if (event.purpose === "before") {
    if (result.status !== "passed") return [];
    return {
      text: `${command} passes without the change of ${result.unit}, so it proves nothing`,
      tone: "warning",
      units,
    };
  }
  if (result.cached) return [];
  const where = {
    baseline: "on the base",
    environment: "on the last good tip",
    audit: "in the audit",
    phase: "at the phase's end",
  };
  const subject =
    event.purpose in where ? where[event.purpose as keyof typeof where] : `for ${some(units) || "a batch"}`;
  const outcome = result.absent
    ? "does not exist yet"
    : `${CHECK_WORDS[result.status]}${result.flaky ? " on a rerun (flaky)" : ""}`;
  const tone = result.status === "passed" ? "info" : "warning";
  return { text: `${command} ${outcome} ${subject} (${duration(result.ms)})`, tone, units, log: result.log };
}

function describe(state: State, event: Event): Line | Line[] | undefined {
  switch (event.type) {
    case "run-created":
      return {
        text: `Run ${event.run} created from ${event.base.branch} at ${shortCommit(event.base.commit)}`,
      };
    case "research-expired":
      return {
        text: `The research has expired (${some(event.decisions) || "no decisions"}), and is being refreshed. Cited by: ${some(event.units) || "no task"}`,
        tone: "warning",
        units: event.units,
      };
    case "research-recorded": {
      const { recommendation, summary, pitfalls } = event.research;
      return [
        {
          text: `${event.reused ? "Earlier research" : "Research"} recommends: ${oneLine(recommendation || summary, 600)}`,
        },
        ...pitfalls.slice(0, 10).map((pitfall) => ({ text: `Pitfall: ${oneLine(pitfall, 300)}` })),
        ...event.vanished.map(
          (id): Line => ({
            text: `The research decision ${id} is gone, though tasks cite it`,
            tone: "warning",
          }),
        ),
      ];
    }
    case "draft-returned":
      return {
        text: `The plan goes back to the planner: ${oneLine(event.problems.join(" "), 400)}`,
        tone: "warning",
      };
    case "task-split":
      return event.parts.length > 0
        ? {
            text: `${some(event.units)} is split into ${event.parts.length + 1} steps`,
            tone: "warning",
            units: event.units,
          }
        : undefined;
    case "permission-answered":
      return event.allowed ? undefined : { text: `Permission refused. ${event.reason}`, tone: "warning" };
    case "plan-approved":
      return { text: "Plan approved" };
    case "task-added":
      return { text: `Added task ${event.task.id}: ${event.task.title}`, units: [event.task.id] };
    case "units-regrouped":
      return {
        text: event.reason,
        tone: "warning",
        units: event.groups.flatMap((group) => group.tasks.slice(0, 1)),
      };
    case "commands-changed":
      return {
        text: `The checks are now: ${event.commands.checks.map((check) => check.command).join("; ") || "none"}`,
      };
    case "run-paused":
      return { text: "Paused" };
    case "run-resumed":
      return { text: "Resumed" };
    case "run-ended":
      return { text: `Run ${event.outcome}`, tone: event.outcome === "completed" ? "good" : "bad" };
    case "preflight-cleared":
      return event.findings.map(({ grade, text }) => ({
        text: `${grade}: ${text}`,
        tone: grade === "LOW" ? "info" : "warning",
      }));
    case "step-started": {
      const { step } = event;
      if (!("agent" in step) && step.kind !== "wait") return undefined;
      const title =
        step.kind === "implement"
          ? `: ${oneLine(state.tasks.get(step.units[0] ?? "")?.title ?? "", 100)}`
          : "";
      return {
        text: describeStep(step) + title,
        units: step.units,
        ...("agent" in step && { log: step.id }),
      };
    }
    case "gate-opened":
      return {
        text: `Gate ${event.gate.id}: ${event.gate.question}`,
        tone: "warning",
        units: event.gate.units,
      };
    case "gate-closed":
      return {
        text: `Gate ${event.id} ${event.option ? `answered: ${event.option}` : "no longer needs an answer"}`,
      };
    case "advice-given":
      return event.summary ? { text: `Advice on ${event.gate}: ${event.summary}` } : undefined;
    case "decision-logged": {
      const { id, by, summary, task } = event.decision;
      return { text: `Decision ${id} (${by}): ${summary}`, units: task === undefined ? [] : [task] };
    }
    case "decision-cited":
      return { text: `${event.unit} goes on with decision ${event.decision}` };
    case "noted":
      return { text: event.text, units: event.units };
    case "unit-needs":
      return event.need === "accepted" ? { text: `${event.unit} accepted`, tone: "good" } : undefined;
    case "attempt-failed":
      return { text: `${event.unit} did not land: ${event.failure.summary}`, tone: "bad" };
    case "diagnosed":
      return { text: `The debugger on ${event.unit}: ${event.cause}` };
    case "degraded":
      return { text: `${event.unit} goes on in degraded mode. ${event.reason}`, tone: "warning" };
    case "unit-skipped":
      return { text: `${event.unit} skipped: ${event.reason}`, tone: "warning" };
    case "level-raised":
      return { text: `${event.unit} raised to ${event.level}: ${event.reason}`, tone: "warning" };
    case "checked":
      return event.results.flatMap((result) => describeCheck(event, result));
    case "landed":
      return event.commits.map(({ unit, commit }) => ({
        text: `${unit} landed as ${shortCommit(commit)}`,
        tone: "good",
        units: [unit],
      }));
    case "reviewed": {
      const critical = event.findings.find(({ severity }) => severity === "critical");
      if (event.findings.length === 0) return undefined;
      const text = `Review of ${event.unit}: ${count(event.findings.length, "finding")}${critical ? `. Critical: ${oneLine(critical.message)}` : ""}`;
      return { text, tone: critical ? "bad" : "info" };
    }
    case "invalidated":
      return {
        text: `${event.unit} needs revalidation: ${event.because}`,
        tone: "warning",
      };
    case "phase-handed-off":
      return { text: `Phase ${event.phase} handed off`, tone: "good" };
    case "audited":
      return { text: `Audit finished on ${shortCommit(event.tip)}` };
    case "agent-out":
      return { text: `The agent is unavailable: ${event.message}`, tone: "warning" };
    case "delivered":
      return { text: event.message, tone: event.ok ? "good" : "bad" };
    default:
      return undefined;
  }
}
