import type * as z from "zod";
import type { Action } from "../policy/permissions.ts";
import type { Workplace } from "./workplace.ts";

/** One of the loop's own tools. What `run` throws goes back to the model as an error. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** Offered to the implementer alone. */
  writes?: boolean;
  /** For the log and for the line that says what the agent is doing. */
  title(input: Input): string;
  action(input: Input): Action;
  run(input: Input, workplace: Workplace): Promise<string>;
}

export function tool<Input>(definition: Tool<Input>): Tool {
  return definition;
}
