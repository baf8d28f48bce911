// Reads plans on a thread of its own, so that typing in a large one never holds up the extension host.
import { parentPort } from "node:worker_threads";
import { answerEditor, type EditorQuestion } from "../../engine/inspect.ts";

parentPort?.on("message", ({ id, question }: { id: number; question: EditorQuestion }) =>
  answerEditor(question).then(
    (answer) => parentPort?.postMessage({ id, answer }),
    (error) => parentPort?.postMessage({ id, error }),
  ),
);
