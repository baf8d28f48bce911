import * as z from "zod";
import { LEVELS } from "../core/plan.ts";
import { ROLES } from "../core/settings.ts";
import { printable } from "../core/text.ts";
import { PRESETS } from "./presets.ts";

export const MOST_JOBS = 256;
/** Node's timers overflow past 2^31 ms, and then fire at once. */
const LONGEST_SECONDS = 2_000_000;

/** What a person approves must be what they see. In a Windows path, JSON also reads "\b" and "\f" as such. */
const visible = (schema: z.ZodString): z.ZodString =>
  schema.refine((value) => printable(value) === value, "must not hold control characters");
const word = visible(z.string());
const text = visible(z.string().trim().min(1, "must not be empty"));
const commands = z.union([text, z.array(text)], "must be a command or a list of commands");
const whole = (least: number) => z.int().min(least).optional();
const seconds = z.number().positive().max(LONGEST_SECONDS).optional();
const amount = z.number().positive().optional();

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

const values = z.record(word, word).optional();
const acpChoices = {
  env: values.describe("Further variables. Never put a secret here."),
  mode: text.optional().describe("The ACP mode to set."),
  model: text.optional().describe("One of the models that the agent offers."),
};

const agent = z.union(
  [
    z.strictObject({
      command: text.describe("A shell command. It gets the prompt on stdin."),
      rateLimitPattern: text
        .refine(isPattern, "must be a regular expression")
        .optional()
        .describe("A regular expression. Output that matches it means that the agent is unavailable."),
    }),
    z.strictObject({
      acp: z
        .tuple([text], word, 'must be a list such as ["program", "argument"]')
        .describe("The program of an ACP agent, and its arguments."),
      ...acpChoices,
    }),
    z.strictObject({
      preset: z.enum(PRESETS.map(({ agent }) => agent.name)).describe("The built-in agent to start from."),
      ...acpChoices,
    }),
    z.strictObject({
      editor: z
        .strictObject({ model: text.optional().describe("A model's id, family or name.") })
        .describe("One of the editor's chat models."),
    }),
  ],
  'must be { "command": "shell text" }, { "acp": ["program", "argument"] }, { "preset": "name" } or { "editor": {} }',
);

const serverRoles = z
  .array(z.enum(ROLES))
  .min(1)
  .optional()
  .describe("The roles that get it. All, if left out.");
const mcpServer = z.union(
  [
    z.strictObject({
      command: text.describe("The program of a server that speaks on stdio."),
      args: z.array(word).optional(),
      env: values,
      roles: serverRoles,
    }),
    z.strictObject({
      url: text.regex(/^(https?:\/\/|\$\{)/, "must start with http:// or https://"),
      headers: values,
      roles: serverRoles,
    }),
  ],
  'must be { "command": "program" } or { "url": "https://…" }',
);
/** Agents make tool names from it, and Stepwell's own server has the one name. */
const serverName = z
  .string()
  .regex(/^(?!stepwell$)[\w-]+$/, 'must be named with letters, digits, "-" and "_", and not "stepwell"');

const check = z.union(
  [
    text,
    z.strictObject({
      command: text,
      paths: z
        .array(text)
        .min(1)
        .optional()
        .describe("Globs. At a landing, the check runs only if a changed file matches."),
      when: z
        .enum(["landing", "phase"])
        .optional()
        .describe("At each landing, or only at the end of a phase."),
      report: text.optional().describe("Glob of the JUnit or TAP files that the command writes."),
    }),
  ],
  'must be a command or { "command": "…" }',
);

const budget = z
  .strictObject({
    dispatches: whole(1),
    minutes: amount,
    tokens: whole(1),
    cost: amount.describe("US dollars."),
    requests: whole(1),
  })
  .optional();

export const CONFIG_SCHEMA = z
  .strictObject({
    $schema: z.string(),
    version: z.literal(1, "must be the number 1. To read a newer version, update Stepwell"),
    agent: text.describe(
      "The agent of every role: claude, codex, gemini, opencode, copilot, editor, or a name in `agents`.",
    ),
    agents: z.record(text, agent).describe("Your own agents, by name."),
    roles: z
      .strictObject(Object.fromEntries(ROLES.map((role) => [role, text.optional()])))
      .describe("An agent's name for each role. The advisor is called only if it is named here."),
    levels: z
      .strictObject(Object.fromEntries(LEVELS.map((level) => [level, text.optional()])))
      .describe("The name of the agent that implements the tasks of each level."),
    mcpServers: z
      .record(serverName, mcpServer)
      // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the syntax of the setting
      .describe("MCP servers for the agents, by name. `${NAME}` is read from the environment."),
    strongerAgent: text.describe("Takes the retries that follow the debugger."),
    fallbackAgent: text.describe("Takes over while another agent is unavailable."),
    setup: commands.describe("Prepares a slot. Replaces the detected set-up."),
    teardown: commands.describe("Undoes what set-up started."),
    checks: z.array(check, 'must be a list such as ["npm test"]').describe("Replace the detected checks."),
    caches: z.array(text).describe("Globs of further ignored files that may stay in a slot between checks."),
    jobs: z.int().min(1).max(MOST_JOBS).describe("Tasks at once."),
    review: z.boolean().describe("Whether a model reviews L0 and L1 tasks and phases."),
    profile: z.enum(["frontend", "backend", "tooling", "general"]).describe("The implementer's speciality."),
    workflow: z.enum(["test-first", "free"]),
    limits: z.strictObject({
      retriesPerClass: whole(0),
      reworkRounds: whole(0),
      phaseRepairs: whole(0),
      conflicts: whole(0),
      outages: whole(0),
      unitSize: whole(1),
      degradeAboveTasks: whole(0),
      degradeAtShare: z.number().positive().max(1).optional(),
    }),
    timeouts: z
      .strictObject({
        agent: seconds,
        agentSilence: seconds,
        check: seconds,
        checkSilence: seconds,
        backoff: seconds,
        permission: seconds,
      })
      .describe("In seconds."),
    budgets: z.strictObject({ task: budget, run: budget }),
  })
  .partial()
  .meta({ title: "Stepwell settings", allowComments: true, allowTrailingCommas: true });

export type Config = z.output<typeof CONFIG_SCHEMA>;
