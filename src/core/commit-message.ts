import { leadTask, type State, taskIds, type Unit } from "./state.ts";
import { oneLine, printable } from "./text.ts";

const CONVENTIONAL = /^[a-z]+(?:\([^)]*\))?!?: /;
const SUBJECT_LENGTH = 72;

function conventionally(type: string, title: string): string {
  return oneLine(
    CONVENTIONAL.test(title) ? title : `${type}: ${title.charAt(0).toLowerCase()}${title.slice(1)}`,
    SUBJECT_LENGTH,
  );
}

function usesConvention({ commitStyle }: State): boolean {
  return commitStyle.filter((subject) => CONVENTIONAL.test(subject)).length * 2 > commitStyle.length;
}

export function squashSubject(state: State): string {
  return usesConvention(state)
    ? conventionally("feat", state.plan.title)
    : oneLine(state.plan.title, SUBJECT_LENGTH);
}

/** Messages to try, best first: a commit-msg hook may refuse one. Each ends in the run's trailers. */
export function commitMessages(state: State, unit: Unit, proposed?: string): string[] {
  const task = leadTask(unit);
  const reworked = unit.commits.length > 0;
  const title = `${reworked ? "Rework: " : ""}${task.title}`.replace(/[`*]|[.。]$/g, "");
  const body =
    unit.tasks.length > 1
      ? `\n\n${unit.tasks.map((each) => `- ${oneLine(`${each.id} ${each.title}`, 70)}`).join("\n")}`
      : "";
  const type =
    task.origin === "undo"
      ? "revert"
      : reworked || task.origin === "repair" || task.origin === "fix-base"
        ? "fix"
        : unit.level === "L0"
          ? "chore"
          : "feat";
  const plain = oneLine(title, SUBJECT_LENGTH) + body;
  const conventional = conventionally(type, title) + body;
  // An agent cannot name another run or task.
  const own = printable(proposed ?? "")
    .replace(/^\s*Stepwell-[\w-]+\s*:.*$/gim, "")
    .trim();
  const trailers = [
    `Stepwell-Run: ${state.run}`,
    ...taskIds(unit).map((id) => `Stepwell-Task: ${oneLine(id)}`),
  ].join("\n");
  const messages = [
    own,
    ...(usesConvention(state) ? [conventional, plain] : [plain, conventional]),
    conventional.toLowerCase(),
  ];
  return [...new Set(messages.filter(Boolean))].map((message) => `${message}\n\n${trailers}\n`);
}
