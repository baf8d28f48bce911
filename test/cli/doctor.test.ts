import path from "node:path";
import { expect, test } from "vitest";
import { ENTER, newUser, type User } from "./user.ts";

/** Configures a check, and returns a way to tell whether it has run. */
function configureCheck(user: User): () => boolean {
  const mark = path.join(user.scratch, "checked");
  user.commit({ ".stepwell/config.json": JSON.stringify({ checks: [`touch "${mark}"`] }) });
  return () => user.exists(mark);
}

test("with no terminal, doctor prints the repository's commands, runs them and changes nothing", async () => {
  const user = await newUser();
  const hasRun = configureCheck(user);
  const before = user.snapshot();
  expect(await user.stepwell("doctor", ...user.agent)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/To be tried[\s\S]*touch[\s\S]*A run can work/),
  });
  expect(hasRun()).toBe(true);
  expect(user.snapshot()).toEqual(before);
});

test.for<[string, string[]]>([
  ["no agent", []],
  ["an agent that fails", ["--agent-command", "false"]],
  ["a check that cannot start", ["--agent-command", "true", "--check", "no-such-tool"]],
])("with %s, doctor exits 1 and says how to mend it", async ([, args]) => {
  const { status, stdout } = await (await newUser()).stepwell("doctor", "--json", ...args);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).findings).toContainEqual(
    expect.objectContaining({ ok: false, fix: expect.any(String) }),
  );
});

test.skipIf(process.platform === "win32")(
  "on a terminal, the repository's commands run only after a yes",
  async () => {
    const user = await newUser();
    const hasRun = configureCheck(user);
    for (const [key, expected] of [
      ["n", false],
      [ENTER, true],
    ] as const) {
      const run = user.startOnTerminal(["doctor", ...user.agent]);
      await run.sees("Run these commands?");
      run.child.stdin.write(key);
      expect((await run.ended).status).toBe(0);
      expect(hasRun()).toBe(expected);
    }
  },
);
