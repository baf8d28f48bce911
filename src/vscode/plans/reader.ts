import { Worker } from "node:worker_threads";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { EditorAnswers, EditorQuestion, LoadedPlan, LoadOptions } from "../../engine/plan-reading.ts";
import { PLAN_GLOBS } from "./find.ts";
import type { Job, Reply } from "./worker.ts";

const NAMED: vscode.DocumentSelector = [...PLAN_GLOBS, "**/phases/*.md"].map((pattern) => ({
  scheme: "file",
  pattern,
}));
/** Markdown of any name may say that it is a plan. */
export const POSSIBLE_PLANS: vscode.DocumentSelector = [
  ...(NAMED as vscode.DocumentFilter[]),
  ...["file", "untitled"].map((scheme) => ({ scheme, language: "markdown" })),
];
const STOPPED = "The thread that reads plans has stopped.";
const TOP = new vscode.Range(0, 0, 50, 0);

/** Cheap, and wrong only in letting through what the reader then finds to be no plan. */
export function mayBePlan(document: vscode.TextDocument): boolean {
  if (vscode.languages.match(NAMED, document) > 0) return true;
  return (
    vscode.languages.match(POSSIBLE_PLANS, document) > 0 &&
    /^\W*stepwell\W*[:：]/im.test(document.getText(TOP))
  );
}

/** Puts questions to the plan reader's thread, which starts with the first. */
export class PlanReader implements vscode.Disposable {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private asked = 0;
  private disposed = false;

  constructor(private readonly script: string) {}

  async ask<About extends keyof EditorAnswers>(
    about: About,
    document: vscode.TextDocument,
    position?: vscode.Position,
  ): Promise<EditorAnswers[About] | undefined> {
    if (!mayBePlan(document)) return undefined;
    const edited = vscode.workspace.textDocuments.filter((each) => each.isDirty && mayBePlan(each));
    const question: EditorQuestion = {
      about,
      file: document.uri.fsPath,
      named: vscode.languages.match(NAMED, document) > 0,
      unsaved: new Map([...edited, document].map((each) => [each.uri.fsPath, each.getText()])),
      ...(position && { line: position.line + 1, column: position.character }),
    };
    return this.send({ question });
  }

  load(path: string, options: LoadOptions): Promise<LoadedPlan> {
    return this.send({ path, options });
  }

  dispose(): void {
    this.disposed = true;
    void this.worker?.terminate();
  }

  private async send<Answer>(job: Job): Promise<Answer> {
    if (this.disposed) throw new Error(STOPPED);
    const id = ++this.asked;
    this.worker ??= this.start();
    this.worker.postMessage({ id, job });
    return new Promise((resolve, reject) =>
      this.waiting.set(id, ({ answer, error, refusal }) => {
        this.waiting.delete(id);
        if (refusal !== undefined) reject(new UserError(refusal));
        else if (error) reject(error);
        else resolve(answer as Answer);
      }),
    );
  }

  /** However the thread ends, nobody is left waiting: a run could not let go of its agents and its lock. */
  private start(): Worker {
    let error = new Error(STOPPED);
    return new Worker(this.script)
      .on("message", (reply) => this.waiting.get(reply.id)?.(reply))
      .on("error", (thrown: Error) => {
        error = thrown;
      })
      .on("exit", () => {
        this.worker = undefined;
        for (const settle of this.waiting.values()) settle({ error });
      });
  }
}
