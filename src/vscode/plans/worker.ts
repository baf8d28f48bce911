// Reads plans on a thread of its own, so that a large one never holds up the extension host.
import { parentPort } from "node:worker_threads";
import { UserError } from "../../core/errors.ts";
import { answerEditor, type EditorQuestion, type LoadOptions, loadPlan } from "../../engine/plan-reading.ts";

export type Job = { question: EditorQuestion } | { path: string; options: LoadOptions };

export interface Reply {
  answer?: unknown;
  error?: unknown;
  /** The message of a `UserError`, whose class would not survive the trip. */
  refusal?: string;
}

parentPort?.on("message", async ({ id, job }: { id: number; job: Job }) => {
  const reply = await ("question" in job ? answerEditor(job.question) : loadPlan(job.path, job.options)).then(
    (answer): Reply => ({ answer }),
    (error): Reply => (error instanceof UserError ? { refusal: error.message } : { error }),
  );
  parentPort?.postMessage({ id, ...reply });
});
