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
  const inspection = await inspectPlan(path.resolve(source), { independent: context.independent ?? false });
  if (context.json) printJson(inspection);
  else print(planLines(inspection, source));
  return inspection.runnable ? EXIT.done : EXIT.usage;
}
