import * as vscode from "vscode";
import { printable } from "../core/text.ts";
import type { Entry } from "../core/views/types.ts";

const MARKS: Record<Entry["tone"], string> = { info: " ", good: "✓", warning: "!", bad: "✗" };

export function clockOf(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function historyMark({ tone }: Entry): string {
  return MARKS[tone];
}

export function historyLine(entry: Entry, prefix = ""): string {
  const text = printable(entry.text).replaceAll("\n", "\n           ");
  return `${clockOf(entry.at)} ${historyMark(entry)} ${prefix}${text}`;
}

/** The history of every run as it happens, and the details of errors. */
export class Output implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel("Stepwell");

  record(entries: Entry[]): void {
    if (entries.length > 0)
      this.write(entries.map((entry) => historyLine(entry, `[${entry.run}] `)).join("\n"));
  }

  write(text: string): void {
    this.channel.appendLine(printable(text));
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.channel.dispose();
  }
}
