// A slot notes the agent or check at work in it. That misses git's own calls, a process started just before
// a kill, and one that left its group. They are known by a variable that they inherit.
import { isAlive, nameOf, ownIdentity, parseIdentity } from "./identity.ts";
import { killTree } from "./kill-tree.ts";
import { isWithin } from "./paths.ts";
import { findProcesses, type ProcessDetails } from "./process-details.ts";

/** One may start another while it is being ended. */
const MOST_ROUNDS = 5;

/** For the environment of all that runs in a slot. */
export function ownerVariable(): NodeJS.ProcessEnv {
  return { STEPWELL_OWNER: nameOf(ownIdentity()) };
}

function isOrphan({ environment }: ProcessDetails): boolean {
  const owner = parseIdentity(/(?:^| )STEPWELL_OWNER=(\S+)/.exec(environment)?.[1] ?? "");
  return owner !== undefined && !isAlive(owner);
}

/** Ends what a dead Stepwell left at work in a folder. Daemons that serve the user too, such as gpg-agent, sit elsewhere. */
export async function endStrays(slotFolder: string): Promise<void> {
  // Windows shows no process's variables. It ends a process's own children when that dies.
  if (process.platform === "win32") return;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const strays = (await findProcesses(isOrphan)).filter(
      ({ folder }) => folder && isWithin(slotFolder, folder),
    );
    if (strays.length === 0) return;
    await Promise.all(strays.map(({ pid }) => killTree(pid)));
  }
}
