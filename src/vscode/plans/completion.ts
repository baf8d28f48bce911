import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Suggestion } from "../../engine/plan-reading.ts";
import { plain } from "../plain.ts";
import type { PlanReader } from "./reader.ts";

export async function completionsAt(
  reader: PlanReader,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.CompletionList | undefined> {
  const answer = await reader.ask("suggestions", document, position);
  if (!answer) return undefined;
  const range = new vscode.Range(position.with({ character: answer.from }), position);
  const gap = /[:,]$/.test(document.lineAt(position).text.slice(0, answer.from)) ? " " : "";
  const { Field, EnumMember, Reference, Module, Interface } = vscode.CompletionItemKind;
  const icons = { field: Field, value: EnumMember, task: Reference, phase: Module, requirement: Interface };
  const items = answer.items.map((suggestion, index) => ({
    label: { label: plain(suggestion.text), description: plain(describe(suggestion), 80) },
    kind: icons[suggestion.kind],
    range,
    filterText: suggestion.text,
    sortText: String(index).padStart(6, "0"),
    ...(suggestion.kind === "field" ? fieldStart(suggestion.text) : { insertText: gap + suggestion.text }),
  }));
  return new vscode.CompletionList(items, answer.partial);
}

function fieldStart(name: string): Partial<vscode.CompletionItem> {
  if (name === "files" || name === "verify")
    return { insertText: new vscode.SnippetString(`${name}: \`$0\``) };
  // A typed space brings up the field's values alone. Asking for suggestions would add Markdown's snippets.
  return { insertText: `${name}:`, command: { title: "", command: "type", arguments: [{ text: " " }] } };
}

function describe(suggestion: Suggestion): string {
  if (suggestion.kind === "field") {
    return {
      requires: t`What must come first`,
      files: t`The paths that it may change`,
      verify: t`A command that proves it`,
      level: t`How closely it is reviewed`,
      size: t`Its weight in the schedule`,
      covers: t`The requirements that it meets`,
      with: t`A task to land together with`,
      optional: t`Its phase may finish without it`,
      done: t`Keeps it from running`,
      research: t`The research decisions that it follows`,
    }[suggestion.text];
  }
  if (suggestion.kind !== "value") return suggestion.title;
  const meanings: Record<string, string> = {
    L0: t`Changes no behaviour`,
    L1: t`Ordinary`,
    L2: t`Sensitive: reviewed before it lands`,
    L3: t`Also needs your sign-off`,
    none: t`Waits for nothing`,
    checkpoint: t`Once it has landed, reviewed or not`,
    accepted: t`Once it is accepted`,
  };
  return meanings[suggestion.text] ?? "";
}
