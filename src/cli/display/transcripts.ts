import type { Entry, RunView } from "../../core/views/types.ts";
import type { Project } from "../../engine/api.ts";
import type { Context } from "../context.ts";
import { color, print, printJson } from "../output.ts";
import { block } from "../render/layout.ts";

/** How much of what was printed is looked for again in a log whose middle was cut meanwhile. */
const OVERLAP = 200;

/** What `text` holds after `printed`. */
export function newsIn(text: string, printed: string): string {
  if (text.startsWith(printed)) return text.slice(printed.length);
  const end = printed.slice(-OVERLAP);
  const at = text.lastIndexOf(end);
  return at < 0 ? text : text.slice(at + end.length);
}

/** Prints the logs of one task as they grow: its agents' live, and a check's when it has ended. */
export class Transcripts {
  /** By log, what has been printed of it. */
  private readonly growing = new Map<string, string>();
  private readonly finished = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly run: string,
    private readonly task: string,
    private readonly context: Context,
  ) {}

  add(entries: readonly Entry[]): void {
    for (const { log } of entries) if (log) this.open(log);
  }

  private open(log: string): void {
    if (!this.growing.has(log) && !this.finished.has(log)) this.growing.set(log, "");
  }

  async printNews({ current }: RunView): Promise<void> {
    const writing = current.filter(({ tasks }) => tasks.includes(this.task)).map(({ step }) => step);
    for (const log of writing) {
      // A step that is started again keeps its log.
      if (!this.growing.has(log)) this.finished.delete(log);
      this.open(log);
    }
    for (const [log, printed] of this.growing) {
      const all = await this.project.readLog(this.run, log);
      // Whole lines only: half an escape sequence or half a runner's command would not be recognised.
      const text = writing.includes(log) ? all.slice(0, all.lastIndexOf("\n") + 1) : all;
      this.print(log, newsIn(text, printed));
      this.growing.set(log, text);
      if (writing.includes(log)) continue;
      this.growing.delete(log);
      this.finished.add(log);
    }
  }

  private print(log: string, text: string): void {
    if (!text) return;
    if (this.context.json) printJson({ run: this.run, type: "output", log, text });
    else print(block(text, `         ${color.dim("│")} `));
  }
}
