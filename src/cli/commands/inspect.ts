import path from "node:path";
import { inspectPlan } from "../../engine/inspect.ts";
import type { Context } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { print, printJson } from "../output.ts";
import { planLines } from "../render/plan.ts";

export async function inspect(
  context: Context & { independent?: boolean },
  source: string,
): Promise<ExitStatus> {
  const reading = await inspectPlan(path.resolve(source), { independent: context.independent ?? false });
  const { plan, items, problems } = reading;
  if (context.json) printJson({ ...plan, items, problems });
  else print(planLines(reading, source));
  return problems.some((problem) => problem.severity === "error") ? EXIT.usage : EXIT.done;
}
