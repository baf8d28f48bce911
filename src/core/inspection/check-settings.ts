/** The files, and parts of files, that configure test runners, compilers, linters and package managers. */
import { fileName } from "./paths.ts";
import { unmatched } from "./source-lines.ts";

const SETTINGS_FILE = [
  /^(?:jest|vitest|playwright|cypress|karma|ava|eslint)\.(?:config|conf|workspace|setup)(?:\.\w+)+$/,
  /^\.(?:mocharc|eslintrc|nycrc|c8rc|taprc|yarnrc|golangci|rubocop)(?:\.\w+)?$|^mocha\.opts$|^jasmine\.json$/,
  /^[jt]sconfig(?:\.[\w-]+)*\.json$|^biome\.jsonc?$|^\.eslintignore$|^\.npmrc$|^\.pnpmfile\.cjs$|^bunfig\.toml$/,
  /^\.?(?:pytest\.(?:ini|toml)|mypy\.ini|ruff\.toml|flake8|coveragerc|rspec)$|^(?:noxfile|sitecustomize)\.py$/,
  /^phpunit\.xml(?:\.dist)?$|^maven\.config$|^nextest\.toml$|^junit-platform\.properties$|^GNUmakefile$/,
];
const CARGO_CONFIG = /(?:^|\/)\.cargo\/config(?:\.toml)?$/;
const MAKEFILE = /^(?:[Mm]akefile|[Jj]ustfile)$/;

const INI_SECTION =
  /^\[(?:tool[.:])?(?:pytest|coverage|mypy|pyright|ruff|flake8|testenv|tox)\b.*(?:\r?\n(?!\[).*)*(?:\r?\n)?/gm;
/** The lines indented under the line whose indentation is group 1, and the brace that closes them. */
const INDENTED = String.raw`.*(?:(?:\r?\n)+\1[ \t]+.*)*(?:(?:\r?\n)+\1\}.*)?`;

/** Files that also hold dependencies, with a pattern for the parts that judge. */
const SECTIONS: readonly (readonly [name: RegExp, section: RegExp])[] = [
  [/^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/, INI_SECTION],
  [/^Cargo\.toml$/, /^(?:autotests|test|doctest|harness)\s*=\s*false.*/gm],
  [
    /^pom\.xml$/,
    /<plugin>(?:(?!<\/plugin>)[\s\S])*?(?:surefire|failsafe)[\s\S]*?<\/plugin>|<(skipTests|skipITs|testFailureIgnore|testSourceDirectory|maven\.test\.[\w.]+)>[^<]*<\/\1>/g,
  ],
  [
    /^build\.gradle(?:\.kts)?$/,
    new RegExp(
      String.raw`^([ \t]*)(?:(?:tasks\.)?test\s*[{.]|tasks\.\w+.*\b[Tt]est\b|.*\bexcludedTaskNames\b)${INDENTED}`,
      "gm",
    ),
  ],
  [/^vite\.config\.\w+$/, new RegExp(String.raw`^([ \t]*)test\s*:${INDENTED}`, "gm")],
];

/** A file that is settings from start to end. */
export function isSettingsFile(path: string): boolean {
  return CARGO_CONFIG.test(path) || SETTINGS_FILE.some((pattern) => pattern.test(fileName(path)));
}

export function isMakefile(path: string): boolean {
  return MAKEFILE.test(fileName(path));
}

export function hasSettingsSections(path: string): boolean {
  return sectionPattern(path) !== undefined;
}

/** Whether two texts differ in more than comments and spacing. */
export function differsInSubstance(before: string, after: string): boolean {
  const squeezed = (text: string): string => meaningfulLines(text).join("").replace(/\s+/g, "");
  return squeezed(before) !== squeezed(after);
}

export function changesSections(path: string, before: string, after: string): boolean {
  return differsInSubstance(sectionsOf(path, before).join("\n"), sectionsOf(path, after).join("\n"));
}

/** The new text with the old sections. Where they have no clear place in it, the old text. */
export function putBackSections(path: string, before: string, after: string): string {
  const pattern = sectionPattern(path);
  if (!pattern) return before;
  const old = sectionsOf(path, before);
  // In TOML and INI a section means the same wherever it stands.
  if (pattern === INI_SECTION) return [after.replace(pattern, ""), ...old].join("\n");
  const text = after.replace(pattern, () => old.shift() ?? "");
  return old.length === 0 ? text : before;
}

/** Whether a Makefile changed in any way other than by new targets. */
export function changesRules(before: string, after: string): boolean {
  const rulesOf = (text: string): string[] =>
    meaningfulLines(text)
      .join("\n")
      .split(/\n(?=\S)/)
      .filter((rule) => rule !== "" && !rule.startsWith(".PHONY"));
  const targetOf = (rule: string): string | undefined => /^(\w[\w./-]*)\s*:(?!:?=)/.exec(rule)?.[1];
  const [old, now] = [rulesOf(before), rulesOf(after)];
  // A bare `make` runs the first target.
  if (old.map(targetOf).find(Boolean) !== now.map(targetOf).find(Boolean)) return true;
  const taken = new Set([undefined, ...old.map(targetOf)]);
  return (
    unmatched(old, now, String).length > 0 ||
    unmatched(now, old, String).some((rule) => taken.has(targetOf(rule)))
  );
}

function meaningfulLines(text: string): string[] {
  return text.split(/\r?\n/).filter((line) => !/^\s*(?:$|#(?!!)|\/\/)/.test(line));
}

function sectionPattern(path: string): RegExp | undefined {
  return SECTIONS.find(([name]) => name.test(fileName(path)))?.[1];
}

function sectionsOf(path: string, text: string): string[] {
  const pattern = sectionPattern(path);
  return pattern ? [...(text.match(pattern) ?? [])] : [];
}
