import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import type { RunView } from "../../src/core/views/types.ts";
import { installedCli } from "../support/installed-cli.ts";
import { createRepository } from "../support/repository.ts";

export interface Ending {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<Ending>;
  /** Waits for text that comes after whatever was last waited for. */
  sees(text: string): Promise<void>;
}

export const [ENTER, UP, DOWN, CTRL_C] = ["\r", "\u001b[A", "\u001b[B", "\u0003"];

const IN_A_PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export function eventually<Value>(attempt: () => Value | Promise<Value>): Promise<Value> {
  return vi.waitFor(attempt, { timeout: 90_000, interval: 100 });
}

export function jsonLines(stdout: string): Record<string, unknown>[] {
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function expectOneMessage(ending: Ending, message: RegExp): void {
  expect(ending).toMatchObject({ status: 2, stdout: "" });
  expect(ending.stderr).toMatch(message);
  expect(ending.stderr.match(/^stepwell: /gm)).toHaveLength(1);
  expect(ending.stderr).not.toMatch(/^\s+at |STEPWELL_DEBUG/m);
}

/** One phase of tasks 1.1, 1.2…, each given as its title and any lines under it. */
export function planOf(...tasks: string[]): string {
  const sections = tasks.map((task, index) => `### 1.${index + 1} ${task}\n`);
  return `---\nstepwell: 1\n---\n# Diary\n\nWrite some notes.\n\n## Phase 1: Write\n\n${sections.join("\n")}`;
}

function follow(child: ChildProcessWithoutNullStreams): Running {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  let seen = 0;
  return {
    child,
    ended: new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (status) => resolve({ status, ...output }));
    }),
    sees: (text) =>
      eventually(() => {
        const at = output.stdout.indexOf(text, seen);
        if (at < 0) throw new Error(`"${text}" has not appeared in:\n${output.stdout}${output.stderr}`);
        seen = at + text.length;
      }),
  };
}

/** Someone with the installed CLI, a repository of these files and a scripted agent, until the test ends. */
export async function newUser(files: Record<string, string> = { "plan.md": planOf("First", "Second") }) {
  const bin = await installedCli();
  const repository = createRepository(files);
  const signals = path.join(repository.scratch, "signals");
  fs.mkdirSync(signals);
  const started: Running[] = [];
  onTestFinished(async () => {
    for (const { child } of started) child.kill();
    await Promise.allSettled(started.map(({ ended }) => ended));
    repository.remove();
  });

  const launch = (program: string, args: string[], env: object = {}): Running => {
    const running = follow(
      spawn(program, args, { cwd: repository.root, env: { ...repository.env, ...env } }),
    );
    started.push(running);
    return running;
  };
  const stepwell = (...args: string[]): Promise<Ending> => launch(bin, args).ended;
  const status = async (): Promise<RunView> => JSON.parse((await stepwell("status", "--json")).stdout);
  const agent = ["--agent-command", `sh "${path.join(import.meta.dirname, "agent.sh")}" "${signals}"`];
  const calls = path.join(repository.scratch, "calls");
  return {
    ...repository,
    cli: bin,
    installed: path.resolve(fs.realpathSync(bin), "../.."),
    agent,
    /** The arguments that run plan.md with the scripted agent and a check that passes. */
    runPlan: ["run", "plan.md", ...agent, "--check", "true"],
    /** An agent that also asks questions and plans. */
    planner: ["--agent-command", `node "${path.join(import.meta.dirname, "planning-agent.js")}" "${calls}"`],
    plannerCalls: () => jsonLines(fs.readFileSync(calls, "utf8")) as { role: string; prompt: string }[],
    removeGit: () => fs.rmSync(path.join(repository.root, ".git"), { recursive: true }),
    stepwell,
    status,
    start: (...args: string[]): Running => launch(bin, args),
    stepwellWith: (env: object, ...args: string[]): Promise<Ending> => launch(bin, args, env).ended,
    startOnTerminal(args: string[], env: object = {}): Running {
      const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], {
        encoding: "utf8",
      });
      return launch(python.trim(), ["-c", IN_A_PTY, bin, ...args], { TERM: "xterm-256color", ...env });
    },
    /** See agent.sh. */
    tellAgent: (signal: `${"hold" | "block" | "fail"}-${string}`) =>
      fs.writeFileSync(path.join(signals, signal), ""),
    releaseAgent: (signal: `${"hold" | "fail"}-${string}`) => fs.rmSync(path.join(signals, signal)),
    /** Waits for a task's agent to have made its edit, and returns the anchor that it was given. */
    agentStarted: (task: string): Promise<string> =>
      eventually(() => fs.readFileSync(path.join(signals, `started-${task}`), "utf8")),
    openGate: () =>
      eventually(async () => {
        const [gate] = (await status()).gates;
        if (!gate) throw new Error("No gate is open");
        return gate;
      }),
  };
}

export type User = Awaited<ReturnType<typeof newUser>>;
