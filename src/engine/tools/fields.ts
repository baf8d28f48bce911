// The inputs that several tools take.
import * as z from "zod";

export function text(description: string): z.ZodString {
  return z.string().trim().min(1).max(16_000).describe(description);
}

export const latestRun = text("The run's id. The latest run by default.").optional();
export const task = text("The task's id, such as 1.2.");
export const plan = text("The plan's file or folder: absolute, or from the project's folder.");
export const independent = z.boolean().describe("The plan's tasks do not depend on their order.").optional();
export const tag = text("Which of a Task Master file's tags.").optional();
