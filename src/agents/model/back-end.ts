import type { AgentEnding } from "../../core/results.ts";
import type { AgentSpec, Role } from "../../core/settings.ts";
import { some } from "../../core/text.ts";
import { unlessAborted } from "../abort.ts";
import type { Dispatch, DispatchOutcome } from "../port.ts";
import type { Prompts } from "../prompts.ts";
import { unavailable } from "../unavailable.ts";
import { timeoutEnding, type Watchdog } from "../watchdog.ts";
import { watched } from "../watched.ts";
import { Chat } from "./chat.ts";
import { failureOf } from "./failures.ts";
import { Loop } from "./loop.ts";
import type { ChatModel, LanguageModel } from "./port.ts";

type EditorAgent = Extract<AgentSpec, { kind: "editor" }>;

/** Runs the editor's chat models as agents. */
export class ModelBackEnd {
  readonly #prompts: Prompts;
  readonly #editor: LanguageModel | undefined;
  /** By slot: the context that a later dispatch may continue. */
  readonly #kept = new Map<string, { key: string; chat: Chat }>();

  constructor(prompts: Prompts, editor: LanguageModel | undefined) {
    this.#prompts = prompts;
    this.#editor = editor;
  }

  dispatch<Of extends Role>(agent: EditorAgent, dispatch: Dispatch<Of>): Promise<DispatchOutcome<Of>> {
    return watched(dispatch, (watchdog) => this.#run(agent, dispatch, watchdog));
  }

  async #run<Of extends Role>(
    agent: EditorAgent,
    dispatch: Dispatch<Of>,
    watchdog: Watchdog,
  ): Promise<{ ending: AgentEnding<Of>; usage?: Loop<Of>["usage"] }> {
    const editor = this.#editor;
    if (!editor) {
      const message = "The editor's models work only there. Open this run in the editor to go on with it.";
      return { ending: await unavailable(message, "cannot-start") };
    }
    const brief = this.#prompts.brief(dispatch.anchor);
    const expiry = new AbortController();
    void watchdog.expired.then((limit) => expiry.abort(limit));
    const signal = AbortSignal.any([dispatch.signal, expiry.signal]);
    let loop: Loop<Of> | undefined;
    try {
      const models = await unlessAborted(editor.models(), signal);
      const model = choose(models, agent.model);
      if (!model) return { ending: await noModel(models, agent) };
      const { folder, continuation, anchor } = dispatch;
      const key = JSON.stringify([anchor.role, continuation, model.id]);
      const kept = this.#kept.get(folder);
      const chat = kept?.key === key ? kept.chat : new Chat();
      if (continuation !== undefined) this.#kept.delete(folder);
      loop = new Loop({ dispatch, editor, model, watchdog, signal }, chat, this.#prompts);
      dispatch.onMeter?.(() => loop?.usage ?? { dispatches: 1 });
      const ending = await loop.run(brief);
      if (continuation !== undefined && ending.kind === "result" && loop.health.worthContinuing) {
        this.#kept.set(folder, { key, chat });
      }
      return { ending, usage: loop.usage };
    } catch (error) {
      dispatch.signal.throwIfAborted();
      const ending = expiry.signal.aborted
        ? timeoutEnding(expiry.signal.reason, dispatch)
        : await failureOf(error);
      return { ending, usage: loop?.usage };
    }
  }
}

function choose(models: ChatModel[], wanted: string | undefined): ChatModel | undefined {
  if (wanted === undefined) return models[0];
  const by = (field: "id" | "family" | "name"): ChatModel | undefined =>
    models.find((model) => model[field].toLowerCase() === wanted.toLowerCase());
  return by("id") ?? by("family") ?? by("name");
}

function noModel(models: ChatModel[], agent: EditorAgent): ReturnType<typeof unavailable> {
  if (models.length === 0) {
    return unavailable(
      "The editor has no chat model. Sign in to a provider of models in its Chat view.",
      "login",
    );
  }
  const ids = some([...new Set(models.map(({ id }) => id))], 20);
  return unavailable(
    `The editor has no model "${agent.model}". Its models: ${ids}. Change "model" of the agent ${agent.name}.`,
    "cannot-start",
  );
}
