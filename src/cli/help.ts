// How help is laid out, in any language and at any width.
import { t } from "@vscode/l10n";
import type { HelpConfiguration } from "commander";
import { color } from "./output.ts";
import { annotated } from "./render/command-line.ts";
import { padded, wrapped } from "./render/width.ts";

/** Below this, a description goes under its term. */
const NARROWEST_DESCRIPTION = 34;

function helpWidth(): number {
  return process.stdout.isTTY ? Math.min(process.stdout.columns, 120) : 80;
}

function paragraph(text: string): string {
  return wrapped(text, helpWidth()).join("\n");
}

export function helpLayout(): HelpConfiguration {
  const titles: Record<string, string> = {
    "Usage:": t`Usage:`,
    "Options:": t`Options:`,
    "Global Options:": t`Options:`,
    "Commands:": t`Commands:`,
  };
  return {
    subcommandTerm: (each) => `${each.name()} ${each.usage().replace(/^\[options] ?/, "")}`.trim(),
    styleTitle: (title) => color.bold(titles[title] ?? title),
    boxWrap: paragraph,
    formatItem(term, termWidth, description) {
      const beside = helpWidth() - termWidth - 4 >= NARROWEST_DESCRIPTION;
      const indent = " ".repeat(beside ? termWidth + 4 : 6);
      const lines = wrapped(description, helpWidth() - indent.length).join(`\n${indent}`);
      return beside ? `  ${padded(term, termWidth)}  ${lines}` : `  ${term}\n${indent}${lines}`;
    },
  };
}

export interface Guide {
  /** Each without the leading `stepwell`, and with what it does. */
  examples: [command: string, why: string][];
  note?: string;
}

export function guideText({ examples, note }: Guide): string {
  const lines = annotated(
    examples.map(([command, why]) => [command.includes("stepwell") ? command : `stepwell ${command}`, why]),
    helpWidth(),
  );
  return ["", color.bold(t`Examples:`), ...lines, ...(note ? ["", paragraph(note)] : [])].join("\n");
}

export function exitStatusText(): string {
  const meanings = {
    0: t`done`,
    1: t`failed or cancelled`,
    2: t`bad usage or input`,
    3: t`waiting at a gate, or paused`,
    130: t`interrupted`,
  };
  const lines = Object.entries(meanings).map(([status, meaning]) => `  ${padded(status, 3)}  ${meaning}`);
  return ["", color.bold(t`Exit status:`), ...lines].join("\n");
}
