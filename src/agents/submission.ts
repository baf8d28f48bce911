import * as z from "zod";
import { type AgentEnding, RESULT_SCHEMAS } from "../core/results.ts";
import type { Role } from "../core/settings.ts";
import { endingOf, MOST_GOES, type Verdict, validateResult } from "./validate.ts";

export const TOOL_NAME = "submit_result";

export interface Reply {
  accepted: boolean;
  text: string;
}

export function inputSchemaOf(schema: z.ZodType): object {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return inputSchema;
}

export function resultTool(role: Role): { name: string; description: string; inputSchema: object } {
  return {
    name: TOOL_NAME,
    description: `Returns your result as ${role} to Stepwell. Call it once, when all else is done.`,
    inputSchema: inputSchemaOf(RESULT_SCHEMAS[role]),
  };
}

/** One dispatch's goes at returning a result through the tool. */
export class Submission<Of extends Role> {
  goes = 1;
  readonly #role: Of;
  readonly #note: (text: string) => void;
  #verdict: Verdict<Of> | undefined;

  constructor(role: Of, note: (text: string) => void) {
    this.#role = role;
    this.#note = note;
  }

  get decided(): boolean {
    return this.#verdict !== undefined;
  }

  /** What the tool settled, which stands whatever happens afterwards. */
  async ending(): Promise<AgentEnding<Of> | undefined> {
    if (!this.#verdict) return undefined;
    return "result" in this.#verdict
      ? endingOf(this.#verdict.result)
      : { kind: "invalid", message: this.#verdict.problem };
  }

  submit(given: unknown): Reply {
    if (this.#verdict) return { accepted: false, text: "This step is over. End your turn." };
    const verdict = validateResult<Of>(this.#role, given);
    if ("problem" in verdict && this.sendBack(verdict.problem)) {
      return {
        accepted: false,
        text: `The result is not valid. Mend it and call again.\n${verdict.problem}`,
      };
    }
    this.#verdict = verdict;
    this.#note(`[result] ${JSON.stringify(given)}`);
    return "result" in verdict
      ? { accepted: true, text: "Recorded. Change nothing more, and end your turn." }
      : { accepted: false, text: "The result is still not valid, and this step is over. End your turn." };
  }

  /** Counts another go, if one is left. */
  sendBack(problem: string): boolean {
    if (this.goes >= MOST_GOES) return false;
    this.goes++;
    this.#note(`[stepwell] ${problem}`);
    return true;
  }
}
