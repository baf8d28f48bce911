/** What the run page shows of a run. */
export const page: Record<string, string> = {};
