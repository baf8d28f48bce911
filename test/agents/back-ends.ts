// Every way of running an agent, each on the same scripted model.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import type { LanguageModel } from "../../src/agents/model/port.ts";
import { PRESETS } from "../../src/host/presets.ts";
import { editorModels } from "./editor-models.ts";
import type { Cleanup, Repository } from "./fixtures.ts";
import { serveModel } from "./model-server.ts";
import * as real from "./real-agents.ts";
import type { ScriptedModel } from "./scripted-model.ts";

export interface BackEnd {
  name: string;
  kind: "command" | "editor" | "acp";
  /** It cannot run on this machine. */
  missing?: boolean;
  otherModel?: [string, string];
  /** Makes it available in a repository, as a user would have it. Returns what to add to the config. */
  install(
    repository: Repository,
    model: ScriptedModel,
    cleanUp: Cleanup,
  ): Promise<{ config: object; languageModel?: LanguageModel }>;
}

/** What the agents' sandboxes are made with on Linux, if it is installed and the kernel lets it work. */
function findSandboxTools(): string[] {
  const tools = ["bwrap", "socat"].flatMap((tool) => which.sync(tool, { nothrow: true }) ?? []);
  const trial = "--ro-bind / / --unshare-user --unshare-net --unshare-pid --proc /proc true".split(" ");
  return tools.length === 2 && spawnSync("bwrap", trial).status === 0 ? tools : [];
}

const SANDBOX_TOOLS = findSandboxTools();
export const CAN_SANDBOX = SANDBOX_TOOLS.length > 0;

export const command: BackEnd = {
  name: "command",
  kind: "command",
  async install(_, model, cleanUp) {
    const program = fileURLToPath(new URL("command-agent.js", import.meta.url));
    const own = { command: `node ${program} ${await serveModel(model, {}, cleanUp)}` };
    return { config: { agent: "own", agents: { own } } };
  },
};

const editor: BackEnd = {
  name: "editor",
  kind: "editor",
  otherModel: ["other", "other"],
  install: async (_, model) => ({ config: { agent: "editor" }, languageModel: editorModels(model) }),
};

/** Through its preset, which finds it on the PATH. */
function overAcp(agent: real.RealAgent): BackEnd {
  const { name, otherModel, lacks } = agent;
  if (lacks && process.env.CI) throw new Error(`${name} cannot be tested: ${lacks}`);
  if (lacks) console.warn(`Skipping ${name}: ${lacks}`);
  return {
    name,
    kind: "acp",
    missing: lacks !== undefined,
    otherModel,
    async install({ bin, home, env, write }, model, cleanUp) {
      const program = PRESETS.find((preset) => preset.agent.name === name)?.agent.command ?? "";
      const setUp = agent.setUp(await serveModel(model, agent, cleanUp));
      write({ [path.join(bin, program)]: `#!/bin/sh\nexec '${agent.program().join("' '")}' "$@"\n` });
      for (const [file, text] of Object.entries(setUp.files ?? {})) write({ [path.join(home, file)]: text });
      for (const tool of SANDBOX_TOOLS) fs.symlinkSync(tool, path.join(bin, path.basename(tool)));
      Object.assign(env, setUp.env);
      return { config: { agent: name } };
    },
  };
}

export const claude = overAcp(real.claude);
export const codex = overAcp(real.codex);
export const copilot = overAcp(real.copilot);
export const gemini = overAcp(real.gemini);
export const opencode = overAcp(real.opencode);
export const BACK_ENDS = [command, editor, claude, codex, copilot, gemini, opencode];
