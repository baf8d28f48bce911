import { spans } from "../markdown.ts";
import { isNothing } from "./values.ts";

const PROGRAM =
  /^(?:(?:npm|npx|pnpm|yarn|bun|deno|node|tsc|vitest|jest|eslint|python3?|pytest|uv|ruff|mypy|cargo|mvn|gradle|dotnet|bundle|rspec|sh|bash|git|\.\/[\w./-]+)(?: |$)|go (?:test|build|vet|run)\b|make(?: -| [\w:.-]+$|$)|(?:test|grep) -|(?:true|false)$)/;
const PROSE =
  /(?:^| )(?:the|a|an|that|it|is|are|should|must|sure|to|and|or|then|with|without|in|on|for|when|no|still|pass(?:es)?|succeeds?|works?|fails?|prints?|shows?|returns?|exits?|runs|starts|green|clean(?:ly)|ok)(?: |$)|[a-z)][.!?]$|, | \(|[\u0080-\uffff]/i;
const SEPARATORS = /^(?:[\s,;.&+，、；。和]|and|then|run)*$/i;

/** Whether text with no backticks around it can only be meant for a shell. */
function isCommandLine(text: string): boolean {
  return PROGRAM.test(text) && !PROSE.test(text.replace(/"[^"]*"|'[^']*'/g, "_"));
}

/** The commands in one entry of a `verify` field, and whether it also holds prose. */
export function readVerify(value: string): { commands: string[]; prose: boolean } {
  if (isNothing(value)) return { commands: [], prose: false };
  const parts = spans(value);
  const quoted = parts.filter((part) => part.code).map((part) => part.text.trim());
  if (quoted.length === 0) {
    return isCommandLine(value) ? { commands: [value], prose: false } : { commands: [], prose: true };
  }
  const prose = parts.some((part) => !part.code && !SEPARATORS.test(part.text));
  // In a sentence, backticks also mark names: "`reset()` returns a token" holds no command.
  return { commands: quoted.filter((text) => (prose ? PROGRAM.test(text) : text)), prose };
}

/** A fenced block is one command, which fails when any of its lines does. */
export function readScript(lines: readonly string[]): string {
  if (lines.length === 0) return "";
  const steps = lines
    .join("\n")
    .replaceAll("\\\n", " ")
    .split("\n")
    .map((line) => line.trim().replace(/^\$ /, ""))
    .filter((line) => line && !line.startsWith("#"));
  const simple =
    steps.length < 2 || !steps.some((line) => /(?:\b(?:then|do|in)|[{(|&;])$|<<|\s#|\|\|/.test(line));
  return simple ? steps.join(" && ") : ["set -e", ...lines].join("\n");
}
