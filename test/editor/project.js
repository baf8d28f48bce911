import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { buildCli } from "../../scripts/build.js";
import { root } from "../../scripts/install.js";
import { createRepository } from "../support/repository.ts";

/** Everything that some part of the editor would take for markup. */
export const MARKUP = "$(bug) [x](command:workbench.action.closeWindow) <b>b</b>";

export const notesPlan = (title, ...tasks) =>
  [
    `---\nstepwell: 1\n---\n# ${title}\n\n## Phase 1: Notes`,
    ...tasks.map(
      ([name, file], index) => `### 1.${index + 1} ${name}\n- files: \`notes/${file}\`\n- level: L0`,
    ),
  ].join("\n\n");

const SECOND_PHASE =
  "## Phase 2: More\n\n### 2.1 Write the second\n- files: `notes/second.md`\n- level: L0\n";

export function createExample(files) {
  const repository = createRepository();
  fs.cpSync(path.join(root, "resources/example/project"), repository.root, { recursive: true });
  repository.commit(files);
  return repository;
}

/** The example project with a few more plans, the agent that runs them, and the CLI. */
export async function createProject() {
  const repository = createExample({
    "plans/colour.md": notesPlan("Colours", [`Paint ${MARKUP}`, "colour.md"]),
    "plans/parts.md": notesPlan("Parts", ["Write one", "one.md"], ["Write two", "two.md"]),
    "plans/halves.md": `${notesPlan("Halves", ["Write the first", "first.md"])}\n\n${SECOND_PHASE}`,
    "plans/wide.md": "# List\n\n- [ ] Write notes/left.md\n- [ ] Write notes/right.md\n",
    "plans/slow.md": notesPlan("Slow notes", ["Write slowly", "slow.md"]),
    "plans/terminal.md": notesPlan("From the terminal", ["Write from afar", "afar.md"]),
    "plans/unwanted.md": notesPlan("Unwanted", ["Write nothing", "nothing.md"]),
    "plans/circular.md":
      "---\nstepwell: 1\n---\n# Loop\n## Phase 1: A\n### 1.1 A\n- requires: 1.2\n### 1.2 B\n- requires: 1.1\n",
  });

  const control = path.join(repository.scratch, "control");
  fs.mkdirSync(control);
  const agentCommand = `node '${path.join(import.meta.dirname, "agent.js")}' '${control}'`;

  const installed = path.join(repository.scratch, "cli");
  await buildCli(path.join(installed, "dist"));
  fs.symlinkSync(path.join(root, "resources"), path.join(installed, "resources"));
  fs.copyFileSync(path.join(root, "package.json"), path.join(installed, "package.json"));

  const read = (name) => fs.readFileSync(path.join(control, name), "utf8");
  return {
    repository,
    agentCommand,
    hold(...tasks) {
      for (const task of tasks) {
        fs.writeFileSync(path.join(control, `hold-${task}`), "");
        fs.writeFileSync(path.join(control, `pid-${task}`), "");
      }
    },
    release() {
      for (const name of fs.readdirSync(control)) {
        if (name.startsWith("hold-")) fs.rmSync(path.join(control, name));
      }
    },
    /** The process id of the agent at work on a held task, or 0. */
    agentOn(task) {
      const pid = Number(read(`pid-${task}`));
      try {
        return pid && process.kill(pid, 0) ? pid : 0;
      } catch {
        return 0;
      }
    },
    agentVariables: () => JSON.parse(read("variables")),
    cli(...args) {
      const child = spawn(process.execPath, [path.join(installed, "dist/cli.js"), ...args], {
        cwd: repository.root,
        env: repository.env,
        stdio: ["ignore", "ignore", "inherit"],
      });
      return { child, exit: once(child, "exit").then(([code]) => code) };
    },
  };
}
