import type { Plan, Requirement } from "./plan.ts";
import type { Commands } from "./settings.ts";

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

export function listRequirements(requirements: Requirement[]): string[] {
  return requirements.map(({ id, priority, text }) => `${id} (${priority}): ${text}`);
}
