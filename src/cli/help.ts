export const OVERVIEW = `
Examples:
  stepwell start add password reset    answer questions, approve a plan, watch it run
  stepwell run plan.md --agent claude  run a plan that you already have
  stepwell deliver --merge             merge the finished branch

Exit status:
  0 done   1 failed or cancelled   2 bad usage or input
  3 waiting at a gate or paused    130 interrupted`;

const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;

export const EXAMPLES: Partial<Record<string, string>> = {
  start: `${examples(
    "stepwell start let users reset their password",
    "stepwell start docs/prd.pdf --agent claude",
    "stepwell start --quick fix the typo in the README",
  )}

On a terminal, questions are asked as prompts. Without one, the run stops at the
first, prints the commands that answer it, and exits 3.`,
  run: `${examples(
    "stepwell run plan.md",
    'stepwell run plan.md --agent claude --check "npm test" --jobs 4',
    'stepwell run TODO.md --independent --agent-command "./my-agent.sh"',
    "stepwell run plan.md --yes --json > events.jsonl",
  )}

On a terminal, gates are asked as prompts. Without one, the run does all it can,
prints each open gate with the command that answers it, and exits 3.`,
  inspect: examples("stepwell inspect plan.md", "stepwell inspect TODO.md --independent --json"),
  doctor: `${examples("stepwell doctor", "stepwell doctor --agent claude --yes")}

Gives each agent one small task, and runs set-up and the checks in a copy of the
project. Exits 1 if a run could not work.`,
  status: examples("stepwell status", "stepwell status --run password-reset --json"),
  log: examples("stepwell log", "stepwell log 1.2", "stepwell log 1.2 --full"),
  report: examples("stepwell report > report.md"),
  resume: examples("stepwell resume", "stepwell resume --run password-reset --yes"),
  answer: `${examples("stepwell answer g1 approve", 'stepwell answer g3 retry --text "Keep the old column"')}

"stepwell status" lists the open gates and their options. A live run acts on the
answer at once; otherwise "stepwell resume" does.`,
  retry: examples('stepwell retry 1.2 --text "The fixture is in test/data"'),
  skip: examples("stepwell skip 1.2"),
  undo: examples("stepwell undo 1.2"),
  note: examples("stepwell note 1.2 use the helper in src/dates.js"),
  "take-over": `${examples("stepwell take-over 1.2")}

A gate names the folder to work in. Its answer hands the task back, to the same
checks and review as an agent's work.`,
  brief: examples("stepwell brief 1.2"),
  replan: examples("stepwell replan keep the old API working too"),
  mcp: `${examples("stepwell mcp", "stepwell mcp -C ~/code/shop --agent claude")}

The options apply to the runs that a client starts. No tool can set a command.`,
  "runtime-state": examples("stepwell runtime-state --help", "stepwell runtime-state status --json"),
  "task-orchestrator-adapter": examples("stepwell task-orchestrator-adapter apply --payload action.json"),
  open: examples('cd "$(stepwell open)"'),
  amend: examples('stepwell amend "Show the discount on the receipt"'),
  deliver: `${examples("stepwell deliver --merge", "stepwell deliver --pr")}

With no option, the branch is kept as it is.`,
};
