import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Speech } from "./scripted-model.ts";

/** A third-party agent from this folder's own `node_modules`, pointed at a scripted model. */
export interface RealAgent {
  name: string;
  speech: Speech;
  launch(modelUrl: string, home: string): { command: string; args: string[]; env: Record<string, string> };
}

function installed(file: string): string {
  const found = fileURLToPath(new URL(`node_modules/${file}`, import.meta.url));
  if (fs.existsSync(found)) return found;
  throw new Error(`${found} is missing. Run: npm ci --ignore-scripts --prefix test/agents`);
}

export const opencode: RealAgent = {
  name: "opencode",
  speech(move) {
    if (typeof move === "string") return undefined;
    if ("write" in move) return { name: "write", input: { filePath: move.write, content: move.text } };
    if ("read" in move) return { name: "read", input: { filePath: move.read } };
    if ("run" in move) return { name: "bash", input: { command: move.run, description: "A command" } };
    return "submit" in move ? { name: "stepwell_submit_result", input: move.submit } : undefined;
  },
  launch(modelUrl) {
    const windows = process.platform === "win32";
    const build = `opencode-${windows ? "windows" : process.platform}-${process.arch}`;
    const model = {
      tool_call: true,
      limit: { context: 200_000, output: 8000 },
      cost: { input: 1, output: 10 },
    };
    const config = {
      model: "scripted/model",
      enabled_providers: ["scripted"],
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${modelUrl}/v1`, apiKey: "none" },
          models: { model },
        },
      },
      permission: { edit: "ask", bash: "ask" },
    };
    const switchedOff = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
    return {
      command: installed(`${build}/bin/opencode${windows ? ".exe" : ""}`),
      args: ["acp"],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
        ...Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      },
    };
  },
};

export const gemini: RealAgent = {
  name: "gemini",
  speech(move) {
    if (typeof move === "string") return undefined;
    if ("write" in move) return { name: "write_file", input: { file_path: move.write, content: move.text } };
    if ("read" in move) return { name: "read_file", input: { file_path: move.read } };
    if ("run" in move)
      return { name: "run_shell_command", input: { command: move.run, description: "A command" } };
    return "submit" in move ? { name: "mcp_stepwell_submit_result", input: move.submit } : undefined;
  },
  launch(modelUrl, home) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { useRipgrep: false },
    };
    fs.mkdirSync(path.join(home, ".gemini"), { recursive: true });
    fs.writeFileSync(path.join(home, ".gemini/settings.json"), JSON.stringify(settings));
    return {
      command: process.execPath,
      args: [installed("@google/gemini-cli/bundle/gemini.js"), "--acp", "-m", "gemini-2.5-pro"],
      env: { GOOGLE_GEMINI_BASE_URL: modelUrl, GEMINI_API_KEY: "none", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
};
