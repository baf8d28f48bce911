import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { openProject } from "../../src/engine/project.ts";
import { createRepository } from "./repository.ts";

export const RESOURCES = path.resolve(import.meta.dirname, "../../resources");

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// What a scripted agent does is a shell script. These make its lines.
export const writes = (file, text = `${file}\n`) =>
  `mkdir -p -- ${quote(path.posix.dirname(file))}; printf %s ${quote(text)} > ${quote(`./${file}`)}\n`;
export const says = (result) => `printf %s ${quote(JSON.stringify(result))} > "$STEPWELL_RESULT"\n`;
export const finds = (...findings) => says({ findings });
export const critical = (message, more = {}) => ({ severity: "critical", message, ...more });
/** Flags let scripts, checks and the test meet at a point, with no timing involved. */
export const raises = (flag) => `touch "$FLAGS/${flag}"\n`;
export const awaits = (flag) => `until [ -e "$FLAGS/${flag}" ]; do sleep 0.02; done\n`;
export const hangs = "sleep 600\n";

/** Picks the script for a call: the task's own for this call, else its last, else the role's. */
const AGENT = `#!/bin/sh
echo "$STEPWELL_ROLE $STEPWELL_TASK $$" >> "$SCRIPTS/calls"
cat > "$SCRIPTS/$$.prompt"
cp "$STEPWELL_ANCHOR" "$SCRIPTS/$$.anchor"
own=$(grep -c "^$STEPWELL_ROLE $STEPWELL_TASK " "$SCRIPTS/calls")
all=$(grep -c "^$STEPWELL_ROLE " "$SCRIPTS/calls")
for name in "$STEPWELL_ROLE-$STEPWELL_TASK.$own" "$STEPWELL_ROLE-$STEPWELL_TASK.last" "$STEPWELL_ROLE.$all" "$STEPWELL_ROLE.last"; do
  if [ -e "$SCRIPTS/$name" ]; then . "$SCRIPTS/$name"; exit; fi
done
`;

const asTask = (task) => (typeof task === "string" || Array.isArray(task) ? { does: task } : task);

export function planOf(tasks, head = "") {
  let phase = 0;
  const sections = Object.entries(tasks).map(([id, task]) => {
    const {
      does: _,
      phase: own = Math.max(phase, 1),
      title = `Task ${id}`,
      spec = "",
      ...fields
    } = asTask(task);
    const heading = own === phase ? "" : `## Phase ${own}: Part ${own}\n\n`;
    phase = own;
    const ticked = (name, value) => (name === "files" || name === "verify" ? `\`${value}\`` : value);
    const lines = Object.entries(fields).map(
      ([name, value]) =>
        `- ${name}: ${[value]
          .flat()
          .map((each) => ticked(name, each))
          .join(", ")}\n`,
    );
    return `${heading}### ${id} ${title}\n${lines.join("")}\n${spec}\n`;
  });
  return `---\nstepwell: 1\n---\n# Demo\n\nA small goal.\n\n${head}\n\n${sections.join("\n")}`;
}

export async function until(condition) {
  for (;;) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
}

/** A real repository, a plan and a scripted command agent, with no run yet. */
export async function stage(spec) {
  const { files = {}, tasks = {}, check, config, options = {}, env = {} } = spec;
  const repo = createRepository({
    "README.md": "A project\n",
    ...files,
    ...(config && { ".stepwell/config.json": JSON.stringify(config) }),
  });
  const [scripts, flags] = ["scripts", "flags"].map((name) => path.join(repo.scratch, name));
  fs.mkdirSync(flags);
  Object.assign(repo.env, { SCRIPTS: scripts, FLAGS: flags, ...env });
  const script = (name, steps) => {
    const all = [steps].flat();
    const named = all.map((text, index) => [
      path.join(scripts, `${name}.${index === all.length - 1 ? "last" : index + 1}`),
      text,
    ]);
    repo.write(Object.fromEntries(named));
  };
  script("implementer", spec.implementer ?? 'echo "$STEPWELL_ATTEMPT $$" > "$STEPWELL_TASK.txt"');
  script("reviewer", spec.reviewer ?? finds());
  script(
    "debugger",
    spec.debugger ?? says({ cause: "A scripted cause", action: "retry", direction: "A scripted direction" }),
  );
  script("planner", spec.planner ?? says({ reason: "It cannot be split" }));
  for (const role of ["advisor", "analyst", "researcher"]) if (spec[role]) script(role, spec[role]);
  for (const [id, task] of Object.entries({ ...tasks, ...spec.does }))
    if (asTask(task).does !== undefined) script(`implementer-${id}`, asTask(task).does);
  const plan = spec.planAt ? path.join(repo.root, spec.planAt) : path.join(repo.scratch, "plan.md");
  repo.write({
    [path.join(repo.bin, "agent")]: AGENT,
    [path.join(scripts, "calls")]: "",
    [plan]: files[spec.planAt] ?? spec.plan ?? planOf(tasks, spec.head),
  });
  await spec.before?.(repo);

  const opened = path.join(repo.root, spec.openAt ?? "");
  fs.mkdirSync(opened, { recursive: true });
  const project = await openProject(opened, {
    resources: RESOURCES,
    env: repo.env,
    diagnostics: spec.diagnostics,
  });
  const stopper = new AbortController();
  const drives = [];
  onTestFinished(async () => {
    stopper.abort();
    await Promise.allSettled(drives);
    repo.remove();
  });
  const runOptions = {
    ...(!config?.agent && { agentCommand: "agent" }),
    yes: true,
    ...(check && { checks: [check].flat() }),
    ...options,
  };

  const run = {
    repo,
    project,
    plan,
    options: runOptions,
    script,
    id: undefined,
    view: undefined,
    flag: (name) => fs.writeFileSync(path.join(flags, name), ""),
    unflag: (name) => fs.rmSync(path.join(flags, name)),
    flagged: (name) => fs.existsSync(path.join(flags, name)),
    readFlag: (name) => fs.readFileSync(path.join(flags, name), "utf8"),
    async create(more = {}) {
      run.id = await project.create(plan, { ...runOptions, ...more });
      return run.refresh();
    },
    async start(input, more = {}) {
      run.id = await project.start(input, { ...runOptions, ...more });
      return run.drive();
    },
    async refresh() {
      run.view = await project.view(run.id);
      run.id = run.view.run;
      return run;
    },
    async drive({ signal, stay } = {}) {
      const driving = project.drive(run.id, {
        stay,
        signal: AbortSignal.any([stopper.signal, ...(signal ? [signal] : [])]),
      });
      drives.push(driving);
      run.view = await driving;
      return run;
    },
    /** Drives until a script raises the flag, then stops as Ctrl-C would. */
    async interruptAt(flag) {
      const interrupt = new AbortController();
      const driving = run.drive({ signal: interrupt.signal });
      await until(() => run.flagged(flag));
      interrupt.abort();
      return driving;
    },
    async steer(request) {
      await project.steer(run.id, request);
      return run.drive();
    },
    answer: (option, text) => run.steer({ type: "answer", gate: run.gate.id, option, text }),
    get mode() {
      return run.view.mode;
    },
    get gate() {
      return run.view.gates[0];
    },
    get gates() {
      return run.view.gates.map((gate) => gate.kind);
    },
    task: (id) => run.view.tasks.find((task) => task.id === id),
    /** Each call of the agent so far, with the anchor and prompt that it got. */
    calls: (role, task) =>
      repo
        .read(path.join(scripts, "calls"))
        .split("\n")
        .filter(Boolean)
        .map((line) => line.split(" "))
        .filter((call) => (!role || call[0] === role) && (task === undefined || call[1] === task))
        .map(([role, task, pid]) => ({
          role,
          task,
          get anchor() {
            return JSON.parse(repo.read(path.join(scripts, `${pid}.anchor`)));
          },
          get prompt() {
            return repo.read(path.join(scripts, `${pid}.prompt`));
          },
        })),
    files: () =>
      repo
        .git("-c", "core.quotepath=false", "ls-tree", "-r", "--name-only", run.view.branch)
        .split("\n")
        .filter((name) => !config || name !== ".stepwell/config.json"),
    file: (name) => repo.git("show", `${run.view.branch}:${name}`),
    /** The tasks that the branch's commits name, oldest first. */
    landed: () =>
      repo
        .git(
          "log",
          "--reverse",
          "--format=%(trailers:key=Stepwell-Task,valueonly)",
          `${run.view.base}..${run.view.branch}`,
        )
        .split("\n")
        .filter(Boolean),
    history: async () => (await project.history(run.id)).map((entry) => entry.text).join("\n"),
    report: async () => (await project.report(run.id)).markdown,
    document: (name) => repo.read(`.stepwell/runs/${run.id}/${name}`),
    /** Runs the checks anew, outside Stepwell, on every commit that the branch has ever pointed at. */
    checkPassesAtEveryTip: () =>
      repo
        .git("reflog", "--format=%H", run.view.branch)
        .split("\n")
        .every((commit) => {
          const cwd = fs.mkdtempSync(path.join(repo.scratch, "tip-"));
          execFileSync("tar", ["-x", "-C", cwd], {
            input: execFileSync("git", ["archive", commit], { cwd: repo.root, env: repo.env }),
          });
          return [check]
            .flat()
            .every((command) => spawnSync("sh", ["-c", command], { cwd, env: repo.env }).status === 0);
        }),
  };
  return run;
}

/** Runs a plan until it ends or needs a person. */
export async function scenario(spec) {
  return (await (await stage(spec)).create()).drive();
}

/** A small project with a real test suite. */
export const SUM_PROJECT = {
  "package.json": `${JSON.stringify({ name: "sums", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "sum.js": "export function sum(a, b) {\n  return a + b;\n}\n",
  "sum.test.js": `import assert from "node:assert";
import test from "node:test";
import { sum } from "./sum.js";

test("adds", () => {
  assert.equal(sum(1, 2), 3);
});

test("adds zero", () => {
  assert.equal(sum(0, 0), 0);
});
`,
};
export const breaksSum = writes("sum.js", "export function sum(a, b) {\n  return a - b;\n}\n");
export const mendsSum = writes("sum.js", "export function sum(a, b) {\n  return b + a;\n}\n");
/** A check that is quick, and red while a file named `bad` exists. */
export const NO_BAD_FILE = 'if [ -e bad ]; then echo "error: bad exists"; exit 1; fi';
export const counted = (check) => `echo run >> "$FLAGS/checks"; ${check}`;
export const checkRuns = (run) => run.readFlag("checks").trim().split("\n").length;
