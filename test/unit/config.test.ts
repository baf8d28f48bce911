import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import {
  DEFAULT_LIMITS,
  DEFAULT_TASK_BUDGET,
  DEFAULT_TIMEOUTS,
  type RunOptions,
} from "../../src/core/settings.ts";
import { listAgents } from "../../src/host/agent-list.ts";
import { resolveSettings } from "../../src/host/config.ts";
import { initConfig } from "../../src/host/config-init.ts";
import { envWith, folderWith } from "../support/folder.ts";

const NODE = { "package.json": '{"scripts":{"test":"jest"},"dependencies":{"a":"1"}}' };
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

function resolve(config: object | string, options: RunOptions = {}, files: Record<string, string> = NODE) {
  const text = typeof config === "string" ? config : JSON.stringify(config, undefined, 2);
  return resolveSettings(
    folderWith({ ...files, ".stepwell/config.json": text }),
    options,
    envWith("npm", "mine", "gemini", "opencode"),
  );
}

test("with nothing set, detection and the first installed agent are used", async () => {
  expect((await resolve("")).settings).toMatchObject({
    agents: { default: { name: "gemini", command: "gemini", args: ["--acp"] }, roles: {} },
    commands: { checks: [{ command: "npm test" }] },
    detected: { setup: true, checks: true },
    jobs: 4,
    review: true,
  });
});

test("flags go over the config file, and that over detection", async () => {
  const config =
    '\ufeff// Ours\r\n{ "jobs": 2, "setup": "mine a", "checks": [], "review": false, "limits": { "unitSize": 3 }, }';
  expect((await resolve(config, { checks: [] })).settings).toMatchObject({
    jobs: 2,
    review: false,
    commands: { setup: ["mine a"], checks: [] },
    detected: { setup: false, checks: false },
    limits: { ...DEFAULT_LIMITS, unitSize: 3 },
  });
  expect((await resolve(config, { jobs: 9, setup: "", checks: ["mine b"] })).settings).toMatchObject({
    jobs: 9,
    commands: { setup: [], checks: [{ command: "mine b" }] },
  });
});

test("every limit, timeout and budget can be set", async () => {
  const config = {
    limits: DEFAULT_LIMITS,
    timeouts: DEFAULT_TIMEOUTS,
    budgets: { task: DEFAULT_TASK_BUDGET, run: { cost: 5 } },
  };
  expect((await resolve(config)).settings).toMatchObject(config);
});

test("a flag's agent takes every role, and the advisor's only if there is one", async () => {
  const rolesOf = async (roles: object): Promise<object> =>
    (await resolve({ roles }, { agentCommand: "mine" })).settings.agents.roles;
  expect(await rolesOf({ reviewer: "codex" })).toEqual({});
  expect(await rolesOf({ advisor: "codex" })).toMatchObject({ advisor: { command: "mine" } });
});

test.each<[object | string, RunOptions, RegExp]>([
  ['{\n"jobs": 2\n"review": true}', {}, /config\.json:3: This is not valid JSON \(comma expected\)/],
  ['{"jobs": 2,\n"jobs": 3}', {}, /:2: "jobs" is set twice/],
  ["[]", {}, /must be an object/],
  [{ jobs: 1, check: [] }, {}, /:3: "check" is not a setting. Did you mean "checks"\?/],
  [{ checks: [{ command: "a", path: [] }] }, {}, /:5: "checks\[0\].path" .* "paths"\?/],
  [{ agents: { a: { comand: "a" } } }, {}, /"agents.a" must be \{ "command"/],
  [{ agents: { a: { acp: "a b" } } }, {}, /"agents.a.acp" must be a list/],
  [{ agents: { a: { command: "a", rateLimitPattern: "(" } } }, {}, /must be a regular expression/],
  [{ agents: { a: { preset: "claud" } } }, {}, /"agents.a.preset" must be one of: claude, codex/],
  [{ agents: { a: { editor: { modle: "a" } } } }, {}, /"agents.a.editor.modle" .* "model"\?/],
  [{ levels: { L2: "claude" } }, {}, /"claude-agent-acp" is not installed/],
  [{ mcpServers: { stepwell: { command: "a" } } }, {}, /"mcpServers.stepwell" must be named/],
  [{ mcpServers: { a: { url: "docs.example" } } }, {}, /"mcpServers.a.url" must start with http/],
  [{ mcpServers: { a: { command: "a", roles: ["tester"] } } }, {}, /must be one of: analyst/],
  [{}, { agent: "editor" }, /^The agent "editor" .* Start the run in the editor/],
  [{ roles: { reviewer: "editor" } }, {}, /config\.json:3: The agent "editor"/],
  [{ jobs: "4" }, {}, /:2: "jobs" must be a number, without quotes/],
  [{ timeouts: { check: 1e9 } }, {}, /must be at most/],
  [{ version: 2, future: 1 }, {}, /^[^\n]*update Stepwell\.$/],
  [{ roles: { reviewer: "gemeni" } }, {}, /:3: Unknown agent "gemeni". Did you mean "gemini"/],
  [{}, { agent: "constructor" }, /^Unknown agent/],
  [{}, { agent: "claude" }, /"claude-agent-acp" is not installed.*npm install -g/],
  [{}, { agentCommand: "nope -p" }, /"nope" is not installed/],
  [{}, { agent: "gemini", agentCommand: "mine" }, /only one/],
  [{}, { jobs: 0 }, /--jobs must be/],
  [{}, { checks: [" "] }, /--check is empty/],
  [{}, { checks: ["nope"] }, /The check "nope" cannot start/],
  [{}, { setup: "nope" }, /The set-up "nope" cannot start/],
])("%j with %j is refused", async (config, options, message) => {
  await expect(resolve(config, options)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});

test("a check's program may come from a set-up that a person wrote, but not a package manager", async () => {
  await expect(resolve({ setup: "mine", checks: ["nope"] })).resolves.toBeDefined();
  await expect(resolve({ setup: "mine" }, {}, { "Cargo.toml": "" })).rejects.toThrow(
    /"cargo" is not installed/,
  );
});

test("with no agent, the message says how to get one", async () => {
  await expect(resolveSettings(folderWith(), {}, envWith())).rejects.toThrow(
    /--agent-command[\s\S]*npm install -g/,
  );
});

test.each([
  { checks: [`nope --token ${TOKEN}`] },
  { agent: "a", agents: { a: { acp: ["mine"], env: { KEY: TOKEN } } } },
  { mcpServers: { a: { command: "mine", args: [TOKEN] } } },
  { mcpServers: { a: { url: "https://docs.example", headers: { Authorization: "Bearer 8f3k2j9d7s6a5" } } } },
])("a secret is refused, and not repeated", async (config) => {
  const message = await resolve(config).then(String, String);
  expect(message).toContain("holds a secret");
  expect(message).not.toContain(TOKEN);
});

test("a shared database is a risk until there is one job or one database a slot", async () => {
  const risks = async (config: object): Promise<string[]> =>
    (await resolve(config, {}, { ".env": "DB=postgres://localhost/a" })).risks;
  expect(await risks({})).toEqual([expect.stringMatching(/^\.env .*--jobs 1/)]);
  expect(await risks({ jobs: 1 })).toEqual([]);
  expect(await risks({ setup: "mine $STEPWELL_SLOT" })).toEqual([]);
});

test("agents are listed with whether they are installed", async () => {
  const root = folderWith({ ".stepwell/config.json": '{"agents":{"own":{"command":"./agent.sh"}}}' });
  const agents = await listAgents(root, envWith("codex-acp"));
  expect(agents.default).toBe("codex");
  expect(agents.known.filter(({ installed }) => installed).map(({ name }) => name)).toEqual(["codex", "own"]);
});

test("a preset takes a model and a mode, and an agent can be chosen for a level", async () => {
  const agents = { big: { preset: "opencode", model: "large", mode: "build", env: { A: "b" } } };
  const config = { agents, levels: { L3: "big" } };
  expect((await resolve(config)).settings.agents.levels).toEqual({
    L3: {
      kind: "acp",
      name: "big",
      command: "opencode",
      args: ["acp"],
      env: { OPENCODE_PERMISSION: expect.any(String), A: "b" },
      model: "large",
      mode: "build",
    },
  });
  expect((await resolve(config, { agent: "gemini" })).settings.agents.levels).toBeUndefined();
});

test("an MCP server keeps the names of its variables, and not their values", async () => {
  const headers = { Authorization: `Bearer \${DOCS_TOKEN}` };
  const mcpServers = {
    docs: { url: "https://docs.example", headers, roles: ["researcher"] },
    own: { command: "mine" },
  };
  expect((await resolve({ mcpServers })).settings.mcpServers).toEqual([
    { name: "docs", ...mcpServers.docs },
    { name: "own", command: "mine", args: [], env: {} },
  ]);
});

test("in the editor, its models are always on offer, and the default when no agent is installed", async () => {
  const root = folderWith({ ".stepwell/config.json": '{"agents":{"fast":{"editor":{"model":"small"}}}}' });
  const chosen = async (options: RunOptions, ...programs: string[]): Promise<object> =>
    (await resolveSettings(root, options, envWith(...programs), { editor: true })).settings.agents.default;
  expect(await chosen({})).toEqual({ kind: "editor", name: "editor" });
  expect(await chosen({}, "gemini")).toMatchObject({ name: "gemini" });
  expect(await chosen({ agent: "fast" }, "gemini")).toEqual({ kind: "editor", name: "fast", model: "small" });

  const listed = await listAgents(root, envWith(), { editor: true });
  expect(listed.default).toBe("editor");
  expect(listed.known).toContainEqual({
    name: "fast",
    title: "The editor's chat model (small)",
    installed: true,
  });
  expect(listed.known[0]).toMatchObject({
    title: "Claude Code",
    install: expect.stringContaining("npm install"),
  });
  expect((await listAgents(root, envWith())).known.map(({ name }) => name)).not.toContain("editor");
});

test("init writes what was detected, once", async () => {
  const [root, env] = [folderWith(NODE), envWith("npm", "opencode")];
  const before = (await resolveSettings(root, {}, env)).settings;
  await initConfig(root, env);
  expect((await resolveSettings(root, {}, env)).settings).toEqual({
    ...before,
    detected: { setup: false, checks: false },
  });
  await expect(initConfig(root, env)).rejects.toThrow(/exists already/);
});

test("the published schemas are current: if not, run node scripts/schemas.js", () => {
  const fresh = folderWith();
  execFileSync(process.execPath, ["scripts/schemas.js", fresh]);
  const contents = (folder: string): unknown[] =>
    fs
      .readdirSync(folder)
      .map((name) => [name, JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"))]);
  expect(contents("resources/schemas")).toEqual(contents(fresh));
});
