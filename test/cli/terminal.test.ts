import { describe, expect, test } from "vitest";
import { CTRL_C, DOWN, ENTER, newUser, UP } from "./user.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const COLOUR = /\u001b\[(3|9)\dm/;

describe.skipIf(process.platform === "win32")("on a terminal", () => {
  test("a gate is a prompt, and Enter takes the recommended option", async () => {
    const user = await newUser();
    const run = user.startOnTerminal(user.runPlan);
    await run.sees("(recommended)");
    run.child.stdin.write(ENTER);
    expect(await run.ended).toMatchObject({ status: 0, stdout: expect.stringMatching(COLOUR) });
  });

  test("Later leaves the gate open and exits 3; NO_COLOR is obeyed", async () => {
    const user = await newUser();
    const run = user.startOnTerminal(user.runPlan, { NO_COLOR: "1" });
    await run.sees("Later");
    run.child.stdin.write(UP + ENTER);
    const { status, stdout } = await run.ended;
    expect(status).toBe(3);
    expect(stdout).toContain("stepwell answer");
    expect(stdout).not.toMatch(COLOUR);
    expect((await user.status()).gates).toHaveLength(1);
  });

  test.for([{ CI: "true" }, { TERM: "dumb" }])("with %o nothing prompts or moves the cursor", async (env) => {
    const user = await newUser();
    const { status, stdout } = await user.startOnTerminal(user.runPlan, env).ended;
    expect(status).toBe(3);
    expect(stdout).toContain("stepwell answer g1 approve");
    expect(stdout).not.toContain("\u001b");
  });

  test("Ctrl-C at a prompt exits 130, and an Enter typed before it answered nothing", async () => {
    const user = await newUser();
    const run = user.startOnTerminal(user.runPlan);
    run.child.stdin.write(ENTER);
    await run.sees("Later");
    run.child.stdin.write(CTRL_C);
    expect((await run.ended).status).toBe(130);
    expect((await user.status()).gates).toMatchObject([{ kind: "before-implementation" }]);
  });

  test("a gate answered elsewhere dismisses its prompt", async () => {
    const user = await newUser();
    const run = user.startOnTerminal(user.runPlan);
    await run.sees("Later");
    await user.stepwell("answer", (await user.openGate()).id, "approve");
    expect((await run.ended).status).toBe(0);
  });

  test("a gate of a run that is driven elsewhere can be answered in `watch`", async () => {
    const user = await newUser();
    user.tellAgent("block-1.1");
    user.tellAgent("hold-1.2");
    const run = user.start(...user.runPlan, "--yes");
    await user.agentStarted("1.2");
    const watch = user.startOnTerminal(["watch"]);
    await watch.sees("Later");
    watch.child.stdin.write(DOWN + ENTER);
    await run.sees("1.1 skipped");
    user.releaseAgent("hold-1.2");
    expect((await watch.ended).status).toBe((await run.ended).status);
  });

  test("other work goes on and shows while a prompt waits, and free text reaches the agent", async () => {
    const user = await newUser();
    user.tellAgent("block-1.1");
    user.tellAgent("hold-1.2");
    const run = user.startOnTerminal([...user.runPlan, "--yes", "--jobs", "2"]);
    await run.sees("Later");
    user.releaseAgent("hold-1.2");
    await run.sees("1.2 landed as");

    const gate = await user.openGate();
    run.child.stdin.write(ENTER);
    await run.sees(gate.options.find((option) => option.id === gate.recommended)?.text?.prompt ?? "");
    run.child.stdin.write(`Cobalt blue${ENTER}`);
    expect((await run.ended).status).toBe(0);
    expect(await user.agentStarted("1.1")).toContain("Cobalt blue");
  });
});
