import fs from "node:fs";
import { attempt } from "../../host/attempt.ts";
import { killTree } from "../../host/kill-tree.ts";
import { listProcesses } from "../../host/process-table.ts";

/** Holds a random value for each agent process, which all that it starts inherit. */
export const MARK_VARIABLE = "STEPWELL_AGENT_PROCESS";

/** What an agent has started and is still running: each pid with its start time. */
export type Offspring = Map<number, number>;

export async function offspringOf(pid: number, mark: string): Promise<Offspring> {
  const table = (await listProcesses()).filter((entry) => !entry.zombie);
  // `server &` outlives the shell that ran it, and then only its environment ties it to the agent.
  const found = new Set(
    table.filter((entry) => entry.pid === pid || entry.group === pid || carries(entry.pid, mark)),
  );
  for (const member of found) {
    // On Windows an orphan keeps its dead parent's pid, which a younger process may now have.
    for (const entry of table)
      if (entry.parent === member.pid && entry.started >= member.started) found.add(entry);
  }
  return new Map([...found].filter((entry) => entry.pid !== pid).map((entry) => [entry.pid, entry.started]));
}

export async function endOffspring(pid: number, mark: string, spared: Offspring = new Map()): Promise<void> {
  const strays = [...(await offspringOf(pid, mark))].filter(
    ([each, started]) => spared.get(each) !== started,
  );
  await Promise.all(strays.map(([each]) => killTree(each)));
}

function carries(pid: number, mark: string): boolean {
  if (process.platform !== "linux") return false;
  return !!attempt(() => fs.readFileSync(`/proc/${pid}/environ`))?.includes(`${MARK_VARIABLE}=${mark}`);
}
