import type { Input } from "../../../src/core/decide.ts";
import type { Event } from "../../../src/core/events.ts";
import type { Gate } from "../../../src/core/gates.ts";
import type { State } from "../../../src/core/state.ts";
import type { Step } from "../../../src/core/steps.ts";

/** What set a turn off. */
export interface Cause {
  input: Input;
  at: number;
  /** Time for which the machine has been awake, whatever its clock says. */
  awake: number;
  /** The step whose outcome this is. */
  step?: Step;
  answer?: { gate: Gate; option: string; text: string };
}

/**
 * Judges an event, given the state just before it. Rules read the plan, the inputs and the repository, and keep
 * their own accounts. They never read the core's index, or call the code that they judge.
 */
export type EventRule = (state: State, event: Event, cause: Cause) => void;

export class BrokenRule extends Error {
  constructor(
    readonly rule: string,
    about?: string,
  ) {
    super(about ? `${rule} (${about})` : rule);
  }
}

export function hold(kept: unknown, rule: string, about?: string): asserts kept {
  if (!kept) throw new BrokenRule(rule, about);
}

export function answered({ answer }: Cause, kind: Gate["kind"], ...options: string[]): boolean {
  return answer?.gate.kind === kind && options.includes(answer.option);
}
