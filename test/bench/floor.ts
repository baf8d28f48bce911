// What git alone takes for instant tasks: each task's git calls from a bare shell, with no journal and no inspection.
import { execFileSync } from "node:child_process";
import type { Trial } from "./trial.ts";

/** Each slot takes its share of the tasks, all on the base, so that no landing waits for another. */
const SCRIPT = `set -e
base=$(git rev-parse main)
project=$PWD
work() {
  cd "$STEPWELL_HOME"/slots/*/slot-$1
  task=$1
  while [ $task -le $TASKS ]; do
    echo $base >.git/HEAD
    git read-tree -u --reset $base
    git clean -ffdxq
    sh -c "echo $task >parts/$task.txt"
    git add --all
    git ls-files --others --ignored --exclude-standard --directory
    git commit -qm "Write part $task"
    read commit <.git/HEAD
    git diff-tree -r -M -p $base $commit
    printf '%s\\n^%s\\n' $commit $base | git pack-objects --revs --stdout -q --window=0 |
      git -C "$project" -c core.fsync=objects unpack-objects -q
    tree=$(git -C "$project" -c core.fsync=objects merge-tree --write-tree $base $commit)
    git -C "$project" -c core.fsync=objects commit-tree -m "Write part $task" -p $base $tree
    task=$((task + JOBS))
  done
}
slot=1
while [ $slot -le $JOBS ]; do work $slot & workers="$workers $!"; slot=$((slot + 1)); done
for worker in $workers; do wait $worker; done
`;

/** On the slots that the trial's runs have left. */
export function gitAlone({ repository, workload, ideal }: Trial): number {
  const env = { ...repository.env, JOBS: `${workload.jobs}`, TASKS: `${ideal.units.length}` };
  const start = performance.now();
  execFileSync("sh", ["-c", SCRIPT], { cwd: repository.root, env, stdio: ["ignore", "ignore", "inherit"] });
  return performance.now() - start;
}
