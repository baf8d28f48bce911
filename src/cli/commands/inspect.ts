import path from "node:path";
import { inspectPlan } from "../../engine/inspect.ts";
import type { Context } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { print, printJson } from "../output.ts";
import { planLines } from "../render/plan.ts";

export async function inspect(
  context: Context & { independent?: boolean; tag?: string },
  source: string,
): Promise<ExitStatus> {
  const options = { independent: context.independent ?? false, tag: context.tag };
  const inspection = await inspectPlan(path.resolve(source), options);
  if (context.json) printJson(inspection);
  else print(planLines(inspection, source));
  return inspection.runnable ? EXIT.done : EXIT.usage;
}
