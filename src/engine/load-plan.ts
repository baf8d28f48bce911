import type { LoadPlan } from "../host/plan-source.ts";

/** The readers are slow to load, and a run that goes on with its plan unchanged needs none. */
export const loadPlanOnDemand: LoadPlan = async (path, options) =>
  (await import("../host/plan-source.ts")).loadPlan(path, options);
