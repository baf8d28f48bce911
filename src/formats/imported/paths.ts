import { pathProblem } from "../../core/lint.ts";
import { spans } from "../markdown.ts";

/** An extension tells a file from a package, a route or a date pattern, which have slashes too. */
const FILE = /^(?!@|www\.)(?:[\p{L}\p{N}_.@()[\]$+-]+\/)*[\p{L}\p{N}_.@[\]$+-]+$/u;
const IN_FOLDER = /\/.*(?:\.[a-z][a-z\d]{0,9}|(?<=\/)(?:Dockerfile|Makefile))$/i;
/** With no folder, only a well-known extension tells a file from `object.member`. */
const ALONE =
  /^[\w.-]+\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift|dart|vue|html|s?css|json|ya?ml|toml|md|sh|sql)$/;
/** Libraries, and the plan's own documents, which tasks cite and do not change. */
const NO_FILE =
  /^[A-Z][a-z\d]*\.js$|\.js\/|^(?:plan|spec|research|quickstart|data-model|design|requirements|proposal|tasks)\.md$/;
const NAMES_FILES =
  /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s)?[*_]{0,2}(?:(?:files?|file\(s\)|paths?|location|文件)[*_]{0,2} ?[:：]|(?:create|write|update|modify|edit|implement|add|delete|remove)\b)/i;
const MOST = 20;

function usable(words: readonly string[], alone: boolean): string[] {
  const paths = words
    .filter((word) => word.length < 300 && word.includes("/") === IN_FOLDER.test(word) && FILE.test(word))
    .filter((word) => (word.includes("/") || (alone && ALONE.test(word))) && !NO_FILE.test(word))
    .map((word) => word.replace(/^\.\//, ""));
  return [...new Set(paths)].filter((path) => !pathProblem(path));
}

/** Only what is certain: paths in backticks that hold a slash. */
export function quotedPaths(text: string): string[] {
  const quoted = spans(text).filter(({ code }) => code);
  return usable(
    quoted.map((span) => span.text),
    false,
  );
}

/** The files in a title, and in those lines of its text that say what to change. */
export function namedPaths(title: string, text: string): string[] {
  const lines = [title, ...text.split("\n").filter((line) => NAMES_FILES.test(line))];
  const words = lines
    .flatMap((line) => line.split(/[\s`,;"'*，、；：。（）]+/))
    .filter((word) => word.length < 300 && /[./]/.test(word))
    .map((word) => word.replace(/^\((?![^/]*\)\/)|(?::\d+(?:-\d+)?)?[).:]*$/g, ""));
  return usable(words, true).slice(0, MOST);
}
