/** Code under test that exits with success ends the test runner with success, whatever the tests say. */
import { isTestFile } from "./file-kinds.ts";
import { type SourceLine, sourceLines, unmatched, withParents } from "./source-lines.ts";

const LANGUAGE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt)$/;
const EXIT =
  /(\b(?:(?:process|Deno)\.(?:exit|reallyExit)|sys\.exit|os\._exit|os\.Exit|System\.exit|exitProcess|process::exit)\s*\(\s*)0?(?=\s*\))|(\bprocess\.exitCode\s*=\s*)0\b|(\braise SystemExit\(\s*)0?(?=\s*\))/g;
const ENTRY_PATH =
  /(?:^|\/)(?:bin|cmd|cli|scripts|examples)\/|(?:^|\/)(?:cli|main|Main|__main__|manage)\.\w+$/;
const ENTRY_TEXT = /^#!\/|^package main\b|\bprocess\.argv\.slice\(2\)/m;
/** Blocks that run only when the file is the program, or when it is told to stop. */
const ENTRY_BLOCK =
  /__main__|require\.main|import\.meta\.main|\b(?:def|fn|fun|function|void) main\b|\bSIG(?:INT|TERM|HUP)\b|shutdown/i;

export function mayExit(path: string): boolean {
  return LANGUAGE.test(path);
}

export function exitsWithSuccess(code: string): boolean {
  return code.search(EXIT) >= 0;
}

export function addsEarlyExit(path: string, before: string, after: string): boolean {
  if (!mayExit(path) || !exitsWithSuccess(after)) return false;
  // The old text decides where there is one: adding a shebang does not make a library a program.
  if (!isTestFile(path) && (ENTRY_PATH.test(path) || ENTRY_TEXT.test(before || after))) return false;
  return addedExits(path, before, after).length > 0;
}

/** The same text, but the added exits fail, so a check that reaches one cannot pass. */
export function failAddedExits(path: string, before: string, after: string): string {
  const lines = after.split("\n");
  for (const { index, code } of addedExits(path, before, after)) {
    for (const match of [...code.matchAll(EXIT)].reverse()) {
      const line = lines[index] ?? "";
      const call = match[1] ?? match[2] ?? match[3];
      lines[index] = `${line.slice(0, match.index)}${call}1${line.slice(match.index + match[0].length)}`;
    }
  }
  return lines.join("\n");
}

function addedExits(path: string, before: string, after: string): SourceLine[] {
  const exitsIn = (text: string): SourceLine[] =>
    sourceLines(path, text).filter(
      (line) =>
        exitsWithSuccess(line.code) && !withParents(line).some((block) => ENTRY_BLOCK.test(block.text)),
    );
  return unmatched(
    exitsIn(after),
    exitsIn(before),
    (line) => `${line.parent?.text.trim()}\n${line.text.trim()}`,
  );
}
