// `npm start`: runs the example plan to a finished branch, in a scratch repository.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { build } from "./build.js";
import { installMissing, root } from "./install.js";

installMissing();
await build();

const example = path.join(root, "resources", "example");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-example-")));
const project = path.join(scratch, "shop");
const env = {
  // What npm and git set for this checkout would point the example back at it.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|GIT_)/.test(name))),
  STEPWELL_HOME: path.join(scratch, "data"),
  // The user's own settings may ask for a signing key or run hooks.
  GIT_CONFIG_GLOBAL: path.join(scratch, "gitconfig"),
  GIT_CONFIG_NOSYSTEM: "1",
};
const git = (...args) => execFileSync("git", args, { cwd: project, env, encoding: "utf8" });

fs.cpSync(path.join(example, "project"), project, { recursive: true });
fs.writeFileSync(
  env.GIT_CONFIG_GLOBAL,
  "[user]\nname = Stepwell example\nemail = example@stepwell.invalid\n",
);
git("init", "--quiet", "--initial-branch=main");
git("add", "--all");
git("commit", "--quiet", "--message=Start the shop");

console.log(`Running the example plan in a scratch repository: ${project}

Its agent is a script, not a model: it copies in prepared edits and approves every review.
The parallel working copies, the checks and the commits are real. Task 1.2 starts with a bug,
which its check catches.
`);

// Ctrl-C reaches the run too. Wait for it to stop, so that its last words come before the shell's prompt.
process.on("SIGINT", () => {});
const agent = `node "${path.join(example, "agent.js")}"`;
const { status } = spawnSync(
  process.execPath,
  [path.join(root, "dist", "cli.js"), "-C", project, "run", "plan.md", "--yes", "--agent-command", agent],
  { env, stdio: "inherit" },
);
if (status !== 0) process.exit(status ?? 1);

console.log(`
The commits on the finished branch:
${git("log", "--branches=stepwell/*", "--not", "main", "--reverse", "--format=  %h %s")}
To get the stepwell command:
  npm install --global .

To run the same plan with a real agent (one that you have installed and logged in to):
  stepwell -C "${project}" run plan.md --agent claude
  (or --agent codex, gemini or opencode, or --agent-command "<any program>")

To install the VS Code extension:
  npm run package
  code --install-extension stepwell.vsix`);
