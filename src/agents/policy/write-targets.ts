// Commands that plainly write outside the slot. They are refused, though the rest of them may not be understood.
import path from "node:path";
import type { Place, Verdict } from "./place.ts";
import { UNKNOWN } from "./shell-line.ts";

type Targets = (words: string[]) => string[];

const operands: Targets = (words) => words.filter((word) => !word.startsWith("-"));

function valuesOf(words: string[], ...options: string[]): string[] {
  return words.flatMap((word, at) => {
    if (options.includes(words[at - 1] ?? "")) return word;
    return options.includes(word.split("=")[0] ?? "") && word.includes("=")
      ? word.slice(word.indexOf("=") + 1)
      : [];
  });
}

const destination: Targets = (words) => {
  const folder = valuesOf(words, "-t", "--target-directory");
  return folder.length > 0 ? folder : lastOfSeveral(words);
};
const lastOfSeveral: Targets = (words) => operands(words).slice(1).slice(-1);

const GIT_WRITERS =
  /^(add|am|apply|checkout|cherry-pick|clean|commit|gc|init|merge|mv|pull|rebase|reset|restore|revert|rm)$/;

const gitTargets: Targets = (words) => {
  const at = words.findIndex(
    (word, index) => !word.startsWith("-") && !/^(-[Cc]|--git-dir|--work-tree)$/.test(words[index - 1] ?? ""),
  );
  const [verb = "", ...rest] = words.slice(at);
  if (verb === "clone") return lastOfSeveral(rest);
  if (verb === "config") return operands(rest).length > 2 ? valuesOf(rest, "-f", "--file") : [];
  return GIT_WRITERS.test(verb) ? valuesOf(words.slice(0, at), "-C", "--git-dir", "--work-tree") : [];
};

const WRITERS: [programs: RegExp, targets: Targets][] = [
  [/^(rm|rmdir|unlink|mkdir|touch|tee|mv|chmod|chown|truncate|shred)$/, operands],
  [/^(cp|mv|ln|install)$/, destination],
  [/^rsync$/, lastOfSeveral],
  [
    /^(sed|perl)$/,
    (words) => (words.some((word) => /^-[Enpr]*i|^--in-place/.test(word)) ? lastOfSeveral(words) : []),
  ],
  [/^dd$/, (words) => valuesOf(words, "of")],
  [/^(sort|curl)$/, (words) => valuesOf(words, "-o", "--output", "--output-dir")],
  [/^wget$/, (words) => valuesOf(words, "-O", "-P", "--output-document", "--directory-prefix")],
  [/^unzip$/, (words) => valuesOf(words, "-d")],
  [
    /^tar$/,
    (words) =>
      /^(-?[a-z]*x[a-z]*|--extract)$/.test(words[0] ?? "") ? valuesOf(words, "-C", "--directory") : [],
  ],
  [/^find$/, (words) => (words.includes("-delete") ? operands(words.slice(0, 1)) : [])],
  [/^git$/, gitTargets],
];

export function refuseWritesOutside(
  program: string,
  words: string[],
  from: string,
  place: Place,
): Verdict | undefined {
  return WRITERS.flatMap(([programs, targets]) =>
    programs.test(path.basename(program)) ? targets(words) : [],
  )
    .filter((file) => !file.includes(UNKNOWN) && !file.startsWith("/dev/") && !place.holds(file, from))
    .map((file) => place.editing(file, from))[0];
}
