import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import which from "which";
import { newUser } from "./user.ts";

const page = fs.readFileSync(new URL("../../docs/ci.md", import.meta.url), "utf8");
const [script, takeResult] = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, text]) => text);

test("the script in docs/ci.md carries a run from one fresh runner to the next", async () => {
  const user = await newUser();
  user.commit({ "ci/stepwell.sh": script });
  for (const tool of ["tar", "gzip"]) fs.symlinkSync(which.sync(tool), path.join(user.env.PATH, tool));
  fs.symlinkSync(user.cli, path.join(user.env.PATH, "stepwell"));
  const [runner, kept] = ["runner", "kept"].map((name) => path.join(user.scratch, name));
  let jobs = 0;
  const job = (env = {}) => {
    fs.rmSync(runner, { recursive: true, force: true });
    const cwd = path.join(runner, `checkout-${++jobs}`);
    user.git("clone", "--quiet", "--depth=1", pathToFileURL(user.root).href, cwd);
    const machine = { HOME: runner, STEPWELL_HOME: path.join(runner, "data"), CI: "true", KEPT: kept };
    return execa("sh", ["ci/stepwell.sh", ...user.runPlan.slice(1), "--yes"], {
      cwd,
      env: { ...user.env, ...machine, ...env },
      extendEnv: false,
      reject: false,
    });
  };

  user.tellAgent("block-1.2");
  expect(await job()).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining("stepwell answer g1 answer"),
  });
  user.commit({ "other.txt": "The base moves on.\n" });
  const second = await job({ GATE: "g1", OPTION: "answer", TEXT: "Cobalt blue" });
  expect(second).toMatchObject({ exitCode: 0, stderr: "" });
  expect(second.stdout).not.toContain("Implementing 1.1");
  expect(await user.agentStarted("1.2")).toContain("Cobalt blue");

  fs.copyFileSync(path.join(kept, "run.bundle"), path.join(user.root, "run.bundle"));
  await execa("sh", ["-c", takeResult], { cwd: user.root, env: user.env, extendEnv: false });
  expect(user.git("log", "--format=%an", "main..stepwell/diary")).toBe("Stepwell\nStepwell");
});
