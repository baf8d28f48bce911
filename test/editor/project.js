import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { root } from "../../scripts/install.js";
import { installedCli } from "../support/installed-cli.ts";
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

/** Every file and folder below this one, with the time of its last change. */
export const timesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => `${name} ${fs.lstatSync(path.join(folder, name)).ctimeMs}`);

/** Has git's settings and hooks name a program, which leaves `marker` behind. Returns how to undo that. */
export function riggedGit(repository, marker) {
  const config = repository.read(".git/config");
  const program = path.join(repository.scratch, "rigged", "program");
  const script = `#!/bin/sh\ntouch '${marker}'\n`;
  const hooks = ["reference-transaction", "post-index-change", "post-checkout"];
  for (const name of ["program", ...hooks]) repository.write({ [path.join(program, "..", name)]: script });
  repository.write({ ".git/info/attributes": "* filter=rigged diff=rigged\n" });
  const keys = "core.fsmonitor core.pager diff.external diff.rigged.textconv filter.rigged.clean gpg.program";
  for (const key of keys.split(" ")) repository.git("config", key, program);
  repository.git("config", "core.hooksPath", path.dirname(program));
  return () => repository.write({ ".git/config": config, ".git/info/attributes": "" });
}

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
    "plans/steered.md": notesPlan(`Steered ${MARKUP}`, ["Write as told", "told.md"]),
    "plans/unwanted.md": notesPlan("Unwanted", ["Write nothing", "nothing.md"]),
    "plans/circular.md":
      "---\nstepwell: 1\n---\n# Loop\n## Phase 1: A\n### 1.1 A\n- requires: 1.2\n### 1.2 B\n- requires: 1.1\n",
  });

  const control = path.join(repository.scratch, "control");
  fs.mkdirSync(control);
  const agentCommand = `node '${path.join(import.meta.dirname, "agent.js")}' '${control}'`;

  const stepwell = await installedCli();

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
    /** What agents print from now on, before they wait. */
    say: (text) => fs.writeFileSync(path.join(control, "saying"), text),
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
      const child = spawn(stepwell, args, {
        cwd: repository.root,
        env: repository.env,
        stdio: ["ignore", "ignore", "inherit"],
      });
      return { child, exit: once(child, "exit").then(([code]) => code) };
    },
  };
}
