// Does what a user would, from wherever the run stands: starts it, signs off, delivers. It may stop itself dead.
import fs from "node:fs";
import { openProject } from "../../src/engine/project.ts";
import { onPoint } from "./points.js";

const { resources, plan, options, how, stopAt } = JSON.parse(fs.readFileSync(0, "utf8"));
const spared = new Set(stopAt?.except);
let passed = 0;

onPoint((name, begin) => {
  fs.writeSync(1, `${name}\n`);
  if (!stopAt || spared.has(name) || passed++ < stopAt.after) return;
  begin?.();
  fs.writeFileSync(`${process.env.FLAGS}/dead-${process.pid}`, "");
  process.kill(process.pid, "SIGKILL");
});

async function main() {
  const env = { ...process.env, DRIVER: String(process.pid) };
  const project = await openProject(process.cwd(), { resources, env });
  const { runs, unreadable } = await project.list();
  if (unreadable.length > 0) throw new Error(unreadable[0].reason);
  const run = runs[0]?.run ?? (await project.create(plan, options));
  for (;;) {
    const { gates, mode, delivery } = await project.drive(run);
    const [gate] = gates;
    if (delivery?.ok) return;
    if (gate?.kind === "sign-off")
      await project.steer(run, { type: "answer", gate: gate.id, option: "approve" });
    else if (mode === "paused_by_user") await project.steer(run, { type: "resume" });
    else if (mode === "completed" && !delivery) await project.steer(run, { type: "deliver", how });
    else throw new Error(`The run is stuck: ${JSON.stringify({ mode, gates, delivery })}`);
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
