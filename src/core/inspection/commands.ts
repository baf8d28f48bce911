import { fileName } from "./paths.ts";

const INTERPRETER =
  /^(?:node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|(?:ba|z|da)?sh|pwsh|powershell|source|\.)$/;
const WRAPPER = /^(?:\w+=.*|env|cross-env|time|timeout|\d+s?|exec|npx|uv|poetry|run)$/;
/** After these an interpreter runs something other than the file that follows. */
const RUNS_NO_FILE = /^(?:-[cmnp]|--check|--eval)$/;

/** The simple commands of a shell line, each as its words. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(/"[^"]*"|'[^']*'|[;&|()\n]+|[^\s;&|()"']+/g)) {
    if (/^[;&|()\n]/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/^["']|["']$/g, ""));
  }
  return commands;
}

/** The files that a shell line runs, as opposed to those it only reads, from the folder that it starts in. */
export function scriptFilesOf(line: string): string[] {
  let folder = "";
  return commandsIn(line).flatMap((words) => {
    const [program = "", ...args] = words.slice(
      Math.max(
        0,
        words.findIndex((word) => !WRAPPER.test(word)),
      ),
    );
    if (program === "cd") folder += `${args[0]}/`;
    const files = INTERPRETER.test(fileName(program))
      ? interpreted(args)
      : /[\\/]/.test(program)
        ? [program]
        : [];
    return files.map((file) =>
      (folder + file)
        .split(/[\\/]+/)
        .filter((part) => part !== ".")
        .join("/"),
    );
  });
}

/** The first file, and those before it that an option loads. */
function interpreted(args: string[]): string[] {
  const files: string[] = [];
  for (const [at, word] of args.entries()) {
    if (RUNS_NO_FILE.test(word)) break;
    if (word.startsWith("-") || word === "run") continue;
    files.push(word);
    if (!/^(?:-r|--require|--import|--loader)$/.test(args[at - 1] ?? "")) break;
  }
  return files;
}
