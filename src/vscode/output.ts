import * as vscode from "vscode";
import { printable } from "../core/text.ts";
import type { Entry } from "../core/views/types.ts";

const MARKS: Record<Entry["tone"], string> = { info: " ", good: "✓", warning: "!", bad: "✗" };

export type Level = "info" | "warn" | "error";
const LEVELS: Record<Entry["tone"], Level> = { info: "info", good: "info", warning: "warn", bad: "error" };

export function clockOf(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

export function historyMark({ tone }: Entry): string {
  return MARKS[tone];
}

export function historyLine(entry: Entry): string {
  const text = printable(entry.text).replaceAll("\n", "\n           ");
  return `${clockOf(entry.at)} ${historyMark(entry)} ${text}`;
}

/** The history of every run as it happens, and the details of errors. */
export class Output implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel("Stepwell", { log: true });

  record(entries: Entry[]): void {
    for (const { run, text, tone } of entries) this.write(`[${run}] ${text}`, LEVELS[tone]);
  }

  /** Later lines are indented, so that none can pass for an entry of its own. */
  write(text: string, level: Level = "info"): void {
    this.channel[level](printable(text).replaceAll("\n", "\n  "));
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.channel.dispose();
  }
}
