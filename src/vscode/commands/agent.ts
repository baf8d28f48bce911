import * as vscode from "vscode";
import type { RunOptions } from "../../core/settings.ts";
import type { Project } from "../../engine/api.ts";
import { askText } from "../messages.ts";
import { plain } from "../plain.ts";

const LAST_COMMAND = "lastAgentCommand";

type AgentChoice = Pick<RunOptions, "agent" | "agentCommand">;

/** The agent from the settings, else the project's default, else the user's choice. */
export async function chooseAgent(
  project: Project,
  memory: vscode.Memento,
): Promise<AgentChoice | undefined> {
  const settings = vscode.workspace.getConfiguration("stepwell");
  const agentCommand = settings.get<string>("agentCommand")?.trim();
  if (agentCommand) return { agentCommand };
  const agent = settings.get<string>("agent")?.trim();
  if (agent) return { agent };

  const { known, default: usual } = await project.agents();
  if (usual && known.find(({ name }) => name === usual)?.installed !== false) return {};
  const agents = (installed: boolean) =>
    known
      .filter((each) => each.installed === installed)
      .map(({ name }) => ({ label: plain(name), description: installed ? "" : "not installed", name }));
  const typed = {
    label: "$(terminal) Type a command…",
    description: "any program that takes a prompt on standard input",
    alwaysShow: true,
    name: undefined,
  };
  const chosen = await vscode.window.showQuickPick([...agents(true), typed, ...agents(false)], {
    title: "Run Plan",
    placeHolder: "Choose the agent that does the work",
    ignoreFocusOut: true,
  });
  if (!chosen) return undefined;
  if (chosen.name) return { agent: chosen.name };
  const command = await askText({
    title: "Agent Command",
    prompt: "A shell command. It runs in a copy of the project, with the prompt on standard input.",
    required: true,
    value: memory.get<string>(LAST_COMMAND),
  });
  if (!command) return undefined;
  await memory.update(LAST_COMMAND, command);
  return { agentCommand: command };
}
