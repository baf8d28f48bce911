// What agents cost beyond their own work: starting them, and what they are told.
import fs from "node:fs";
import { inOrder, ScriptedModel } from "../agents/scripted-model.ts";
import type { Setting } from "./main.ts";
import { figure, heading, median, millis, row } from "./table.ts";
import { Trial } from "./trial.ts";
import { chain } from "./workloads.ts";

const TASKS = 6;

/** From the record that starts a task's step to the first request that the scripted model gets for it. */
export async function warmAgents({ cli, installAgents }: Setting): Promise<void> {
  installAgents();
  const { BACK_ENDS } = await import("../agents/back-ends.ts");
  heading("ACP agent", "Ready task to first prompt, cold", "Warm");
  for (const backEnd of BACK_ENDS.filter(({ kind, missing }) => kind === "acp" && !missing)) {
    await Trial.use(cli, chain(TASKS), async (trial) => {
      const model = new ScriptedModel();
      const prompted = new Map<string, number>();
      model.script = (request) => {
        const task = /## Task `([\d.]+)`/.exec(request.text)?.[1] ?? "";
        if (!prompted.has(task)) prompted.set(task, Date.now());
        const done = { submit: { outcome: "done", summary: "Wrote it." } };
        return inOrder({ write: `parts/${task}.txt`, text: "A part\n" }, done)(request);
      };
      const cleanUps: (() => unknown)[] = [];
      await backEnd.install(trial.repository, model, (cleanUp) => cleanUps.push(cleanUp));
      const flags = ["--yes", "--json", "--no-review", "--agent", backEnd.name];
      const { stdout } = await trial
        .stepwell("run", trial.plan, ...flags)
        .finally(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
      trial.requireAllOn("stepwell/bench");
      const [cold = 0, ...warm] = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter(({ type }) => type === "step-started")
        .map(({ at, tasks }) => (prompted.get(tasks[0]) as number) - at);
      row(backEnd.name, millis(cold), millis(median(warm)));
    });
  }
}

export async function promptSize({ cli }: Setting): Promise<void> {
  await Trial.use(cli, { ...chain(TASKS), check: 0 }, async (trial) => {
    const agent = trial.mark("agent");
    fs.writeFileSync(agent, `cat >"$BENCH/$STEPWELL_ROLE-$STEPWELL_TASK.prompt"\n${fs.readFileSync(agent)}`);
    await trial.run();
    const prompts = fs.readdirSync(trial.mark("")).filter((name) => name.endsWith(".prompt"));
    const largest = Math.max(...prompts.map((name) => fs.statSync(trial.mark(name)).size));
    heading("Tasks", "Agent calls", "An implementer's whole prompt, for a task of one line");
    row(TASKS, prompts.length, `${figure(largest)} bytes`);
  });
}
