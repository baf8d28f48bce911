import { t } from "@vscode/l10n";
import { printable } from "../../core/text.ts";
import type { Patch } from "../../engine/patch.ts";
import { color } from "../output.ts";
import { padded, widest } from "./width.ts";
import { clauses } from "./words.ts";

/** Spelt out and not dropped, as they are elsewhere: whoever reviews code must see that they are in it. */
function visible(text: string): string {
  return text.replace(/[^\t -~]/gu, (character) => {
    if (character !== "\n" && printable(character)) return character;
    const code = character.charCodeAt(0);
    return code < 32
      ? `^${String.fromCharCode(code + 64)}`
      : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

export function patchLines({ text }: Patch): string[] {
  let inHeader = true;
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => {
      if (line.startsWith("diff --git ")) inHeader = true;
      if (line.startsWith("@@")) inHeader = false;
      const paint = inHeader
        ? color.bold
        : { "@": color.cyan, "+": color.green, "-": color.red }[line.charAt(0)];
      return (paint ?? String)(visible(line));
    });
}

export function statLines({ files }: Patch): string[] {
  const names = files.map(({ path, from }) => visible(from ? `${from} → ${path}` : path));
  const width = Math.min(widest(names), 60);
  const counts = (added: number, removed: number): string =>
    `${color.green(`+${added}`)} ${color.red(`-${removed}`)}`;
  const total = (kind: "added" | "removed"): number => files.reduce((sum, file) => sum + file[kind], 0);
  return [
    ...files.map(
      (file, index) =>
        `  ${padded(names[index] ?? "", width)}  ${file.binary ? t`binary` : counts(file.added, file.removed)}`,
    ),
    clauses(
      files.length === 1 ? t`1 file` : t`${files.length} files`,
      counts(total("added"), total("removed")),
    ),
  ];
}
