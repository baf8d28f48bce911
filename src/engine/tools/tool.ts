// What a tool is, and the checking of its input.
import * as z from "zod";
import { UserError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/settings.ts";
import { clip } from "../../core/text.ts";
import type { Project } from "../api.ts";
import type { Confirmation } from "./confirmations.ts";
import { runSummary } from "./results.ts";

export interface ToolResult {
  /** For the model. Bounded in size. */
  text: string;
  /** The run that the front end should now drive, without waiting for it. */
  drive?: string;
}

/** Both methods check `input` themselves. Bad input is a `UserError`, and has changed nothing. */
export interface Tool {
  name: string;
  title: string;
  description: string;
  input: z.ZodObject;
  readOnly: boolean;
  /** Where present, `call` may follow only once a person has agreed to this. */
  confirmation?(project: Project, input: unknown): Promise<Confirmation>;
  /** `defaults` are the person's own settings for new runs. */
  call(project: Project, input: unknown, defaults?: RunOptions): Promise<ToolResult>;
}

export type Parsed<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export interface Heading<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  input: Shape;
}

export function parse<Shape extends z.ZodRawShape>(
  { name, input }: Heading<Shape>,
  given: unknown,
): Parsed<Shape> {
  const parsed = z.strictObject(input).safeParse(given ?? {});
  if (parsed.success) return parsed.data as Parsed<Shape>;
  throw new UserError(`The input of ${name} is not valid.\n${clip(z.prettifyError(parsed.error), 2000)}`);
}

export function tool<Shape extends z.ZodRawShape>(
  heading: Heading<Shape>,
  call: (project: Project, input: Parsed<Shape>, defaults: RunOptions) => Promise<ToolResult>,
): Tool {
  return {
    ...heading,
    input: z.strictObject(heading.input),
    readOnly: false,
    call: async (project, given, defaults = {}) => call(project, parse(heading, given), defaults),
  };
}

export async function toDrive(project: Project, run: string): Promise<ToolResult> {
  // The front end is about to drive it, so the agent must not be told that nothing does.
  const view = await project.view(run);
  const next = view.work ? "Call status with “wait” to follow it." : view.next;
  return { text: runSummary({ ...view, next, live: view.live || view.work }), drive: run };
}
