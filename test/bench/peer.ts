// Stepwell and ralphy on the same repositories, tasks and delays.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { gitAlone } from "./floor.ts";
import type { Setting } from "./main.ts";
import { figure, heading, median, row, seconds, times } from "./table.ts";
import { Trial } from "./trial.ts";
import { uneven, type Workload, wide } from "./workloads.ts";

/** Ralphy calls `claude` with the prompt as an argument, and leaves committing to it. */
const AGENT = `#!/bin/sh
prompt="$*"
task=\${prompt#*PART=}
task=\${task%%=*}
delay=\${prompt#*DELAY=}
delay=\${delay%%=*}
[ "$delay" = 0 ] || sleep "$delay"
echo "Task $task" >"parts/$task.txt"
git add "parts/$task.txt" && git commit -q -m "Write part $task"
echo '{"type":"result","subtype":"success","result":"done"}'
`;

/** Or the clock would run while the disk takes in the benchmark's own repositories. */
function settleDisk(): void {
  execFileSync("sync");
}

async function coldAndWarm(trial: Trial): Promise<number[]> {
  const once = async (): Promise<number> => {
    settleDisk();
    return (await trial.run()).wallMs;
  };
  return [await once(), await once()];
}

async function runPeer(trial: Trial, peer: string, parallel: boolean): Promise<number> {
  const { repository, workload, ideal } = trial;
  const tasks = ideal.units
    .flat()
    .map(
      (id) =>
        `  - { title: "Write PART=${id}= DELAY=${workload.secondsOf(id)}=", completed: false, parallel_group: 1 }\n`,
    );
  repository.write({
    [path.join(repository.bin, "claude")]: AGENT,
    [path.join(repository.bin, "which")]: '#!/bin/sh\ncommand -v "$1"\n',
  });
  repository.commit({ "tasks.yaml": `tasks:\n${tasks.join("")}` });
  const mode = parallel ? ["--parallel", "--max-parallel", `${workload.jobs}`] : [];
  settleDisk();
  const { ms } = await trial.node(peer, "--yaml", "tasks.yaml", ...mode);
  trial.requireAllOn("main");
  return ms;
}

/** Each tool gets a repository of its own, made the same way. */
async function race({ cli, peer }: Setting, workload: Workload, rounds: number): Promise<number[]> {
  const samples: number[][] = [];
  await Trial.several(cli, async (create) => {
    for (let round = 0; round < rounds; round++) {
      const ours = await create(workload);
      samples.push([
        ...(await coldAndWarm(ours)),
        await runPeer(await create(workload), peer(), true),
        await runPeer(await create(workload), peer(), false),
        gitAlone(ours),
      ]);
    }
  });
  return [0, 1, 2, 3, 4].map((column) => median(samples.map((sample) => sample[column] as number)));
}

function cells(
  name: string,
  files: number,
  [cold = 0, warm = 0, parallel = 0, serial = 0]: number[],
): string[] {
  const ours = (ms: number): string => `${seconds(ms)} (${times(parallel / ms)})`;
  return [name, figure(files), ours(cold), ours(warm), seconds(parallel), seconds(serial)];
}

const COLUMNS = ["Work", "Files", "Stepwell, cold", "Stepwell, warm", "Ralphy, parallel", "Ralphy, serial"];

export async function instantAgainstPeer(setting: Setting): Promise<void> {
  heading(...COLUMNS, "Git alone, warm");
  for (const [files, rounds] of [
    [1000, 9],
    [20_000, 5],
  ] as const) {
    const figures = await race(setting, { ...wide(20), files }, rounds);
    row(...cells("20 instant tasks", files, figures), seconds(figures[4] as number));
  }
}

export async function unevenAgainstPeer(setting: Setting): Promise<void> {
  heading(...COLUMNS);
  const plain = await race(setting, uneven(false), 1);
  row(...cells("16 tasks of 1, 1, 1, 6 s", 1000, plain));
  // Ralphy has no way to be told sizes.
  const sized = await Trial.use(setting.cli, uneven(true), coldAndWarm);
  row(...cells("The same, with sizes", 1000, [...sized, ...plain.slice(2)]));
}
