import path from "node:path";
import { t } from "@vscode/l10n";
import { UserError } from "../../core/errors.ts";
import type { Request } from "../../core/requests.ts";
import type { Context } from "../commands/context.ts";
import { saveEdits } from "../files.ts";
import { notify } from "../messages.ts";
import type { Target } from "../target.ts";
import type { Drafts } from "./drafts.ts";
import type { Draft, Shown } from "./notes.ts";
import { revisionRequest, textToSend } from "./quotes.ts";

/** So that a second click sends nothing twice. */
const sending = new Set<string>();

/** Sends drafts of one run. Each is removed only once the run has recorded it. */
export async function sendDrafts(context: Context, drafts: Drafts, chosen: Draft[]): Promise<void> {
  const batch = chosen.filter(({ id }) => !sending.has(id) && drafts.all.some((each) => each.id === id));
  if (!batch[0]) return;
  const target = { root: batch[0].root, run: batch[0].run };
  const onPlan = batch.filter(({ on }) => typeof on === "string");
  const onCode = batch.filter((draft) => !onPlan.includes(draft));
  const send = async (sent: Draft[], request: Request): Promise<void> => {
    await context.driver.steer(target, request);
    await context.workspace.repository(target.root).refresh([target.run]);
    await drafts.remove(sent);
  };
  for (const { id } of batch) sending.add(id);
  try {
    if (onCode.length > 0) await send(onCode, rework(onCode));
    if (onPlan.length === 0) return;
    await send(onPlan, await revision(context, target, onPlan));
    notify("info", t`The planner has your comments. Its revision will come to you for approval.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(t`Your unsent comments are kept. ${error.message}`);
  } finally {
    for (const { id } of batch) sending.delete(id);
  }
}

function rework(drafts: Draft[]): Request {
  const comments = drafts.map((draft) => {
    const { path: file, commit } = draft.on as Shown;
    return { text: textToSend(draft), task: draft.task, file, line: draft.line, commit };
  });
  return { type: "comments", comments };
}

async function revision({ workspace }: Context, target: Target, drafts: Draft[]): Promise<Request> {
  const { gates } = await workspace.project(target).view(target.run);
  // The planner starts from the files, which should be what the user sees.
  await saveEdits(...drafts.map(({ on }) => String(on)));
  const text = revisionRequest(drafts, (file) => path.basename(file));
  const gate = gates.find(({ options }) => options.some(({ id }) => id === "revise"));
  return gate ? { type: "answer", gate: gate.id, option: "revise", text } : { type: "replan", text };
}
