// Sets a new context's model and mode. A step never runs on others than those that the user chose.
import { type ClientConnection, type NewSessionResponse, RequestError } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Role } from "../../core/settings.ts";
import { some } from "../../core/text.ts";
import { type AcpAgent, presetOf } from "../../host/presets.ts";
import { CannotStart } from "./failures.ts";

interface Choice {
  offered: { value: string; name: string }[];
  set(value: string): Promise<unknown>;
}

/** From before ACP had config options. */
const OLDER_MODELS = z.object({
  models: z.object({ availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })) }),
});

export async function applyChoices(
  connection: ClientConnection,
  session: NewSessionResponse,
  agent: AcpAgent,
  role: Role,
): Promise<void> {
  const lacks = (what: string, wanted: string, choice: Choice | undefined): CannotStart => {
    const offered = some(choice?.offered.map(({ value }) => value) ?? [], 20) || "none";
    return new CannotStart(
      `${agent.name} has no ${what} "${wanted}". Its ${what}s: ${offered}. Change "${what}" in its settings.`,
    );
  };
  const { model } = agent;
  // First, since the modes on offer may depend on it.
  if (model && !presetOf(agent)?.modelVariable) {
    const choice = optionOf(connection, session, "model") ?? olderModels(connection, session);
    if (!choice) throw lacks("model", model, choice);
    // Agents take more names than they list.
    await choice.set(listed(choice, model) ?? model).catch((error) => {
      throw error instanceof RequestError && !listed(choice, model) ? lacks("model", model, choice) : error;
    });
  }
  const mode = modeFor(agent, role);
  if (mode) {
    const choice = olderModes(connection, session) ?? optionOf(connection, session, "mode");
    const value = choice && listed(choice, mode);
    if (!choice || value === undefined) throw lacks("mode", mode, choice);
    await choice.set(value);
  }
}

/** For an agent that takes its model when it starts. */
export function modelVariables(agent: AcpAgent): Record<string, string> {
  const name = presetOf(agent)?.modelVariable;
  return name && agent.model ? { [name]: agent.model } : {};
}

function modeFor(agent: AcpAgent, role: Role): string | undefined {
  const preset = presetOf(agent);
  const readsOnly = role !== "implementer" && agent.mode === preset?.agent.mode;
  return (readsOnly && preset?.readOnlyMode) || agent.mode;
}

function listed({ offered }: Choice, wanted: string): string | undefined {
  const byName = offered.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return (offered.find(({ value }) => value === wanted) ?? byName)?.value;
}

function optionOf(
  { agent }: ClientConnection,
  { sessionId, configOptions }: NewSessionResponse,
  category: string,
): Choice | undefined {
  const option = configOptions?.find((each) => each.category === category);
  if (option?.type !== "select") return undefined;
  return {
    offered: option.options.flatMap((each) => ("group" in each ? each.options : [each])),
    set: (value) => agent.request("session/set_config_option", { sessionId, configId: option.id, value }),
  };
}

function olderModes(
  { agent }: ClientConnection,
  { sessionId, modes }: NewSessionResponse,
): Choice | undefined {
  if (!modes) return undefined;
  return {
    offered: modes.availableModes.map(({ id, name }) => ({ value: id, name })),
    set: (modeId) => agent.request("session/set_mode", { sessionId, modeId }),
  };
}

function olderModels({ agent }: ClientConnection, session: NewSessionResponse): Choice | undefined {
  const models = OLDER_MODELS.safeParse(session).data?.models.availableModels;
  if (!models) return undefined;
  return {
    offered: models.map(({ modelId, name }) => ({ value: modelId, name })),
    set: (modelId) => agent.request("session/set_model", { sessionId: session.sessionId, modelId }),
  };
}
