import type { AgentSpec } from "../core/settings.ts";

export interface Preset {
  agent: Extract<AgentSpec, { kind: "acp" }>;
  install: string;
}

/** The built-in agents. With none named, the first that is installed is used. */
export const PRESETS: readonly Preset[] = [
  {
    // It starts in a mode that asks no permission, and its tool search hides the tool that takes the result.
    agent: {
      kind: "acp",
      name: "claude",
      command: "claude-agent-acp",
      args: [],
      env: { ENABLE_TOOL_SEARCH: "false" },
      mode: "default",
    },
    install: "npm install -g @agentclientprotocol/claude-agent-acp",
  },
  {
    // In its first mode, the call that returns the result never arrives.
    agent: { kind: "acp", name: "codex", command: "codex-acp", args: [], env: {}, mode: "workspace-write" },
    install: "npm install -g @agentclientprotocol/codex-acp",
  },
  {
    agent: { kind: "acp", name: "gemini", command: "gemini", args: ["--acp"], env: {} },
    install: "npm install -g @google/gemini-cli",
  },
  {
    // Left to itself, it edits and runs commands without asking.
    agent: {
      kind: "acp",
      name: "opencode",
      command: "opencode",
      args: ["acp"],
      env: { OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask","webfetch":"ask"}' },
    },
    install: "npm install -g opencode-ai",
  },
];
