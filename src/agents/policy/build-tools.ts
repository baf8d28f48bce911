// A project's usual build and test tools. They run the project's code, as its checks do.
import fs from "node:fs";
import path from "node:path";
import type { Place, Verdict } from "./place.ts";
import { pathIn } from "./shell-line.ts";

/** A script or a target with a name such as these, and not `deploy` or `release`. */
const TASK = String.raw`(?:test|tests|build|lint|check|typecheck|type-check|types|compile|format|fmt|coverage)(?:[:_-](?!\S*(?:deploy|publish|release|push))[\w:-]+)?`;
const NODE_TOOLS = "tsc|vitest|jest|mocha|ava|eslint|biome|prettier|stylelint|playwright test|vite build";
const PYTHON_TOOLS = "pytest|unittest|ruff|mypy|pyright|black|flake8|pylint";
const OPTIONS = String.raw`(?: -\S+)*`;
const ANY = "(?: .*)?";
/** These are run for what they write, where a build or a test only leaves output behind. */
const REWRITES = /^(?!.*--check).* (ci|install|sync|tidy|fmt|format|--write|--fix|-w)( |$)/;

/** With one of these files in the project, a command that matches one of these patterns as a whole. */
const STACKS: { manifests: string[]; commands: string[] }[] = [
  {
    manifests: ["package.json"],
    commands: [
      `(?:npm|pnpm|yarn|bun)(?: -s| --silent)?(?: run)? ${TASK}${ANY}`,
      // What the manifest declares, and no package besides.
      "(?:npm|pnpm|yarn|bun) (?:ci|install)(?: --(?:frozen-lockfile|immutable|ignore-scripts|no-audit|no-fund))*",
      `(?:(?:npx|bunx|pnpm|pnpm exec|yarn) |(?:[.]/)?node_modules/[.]bin/)?(?:${NODE_TOOLS})${ANY}`,
      `node --(?:test|check)${ANY}`,
    ],
  },
  {
    manifests: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "manage.py"],
    commands: [
      `(?:(?:uv|poetry) run |(?:[.]/)?[.]venv/(?:bin|Scripts)/)?(?:(?:python3? -m )?(?:${PYTHON_TOOLS})|python3? manage[.]py test)${ANY}`,
      "uv sync(?: --locked| --frozen)?",
    ],
  },
  { manifests: ["go.mod"], commands: [`(?:go (?:build|test|vet|fmt|list|mod tidy)|gofmt)${ANY}`] },
  { manifests: ["Cargo.toml"], commands: [`cargo (?:build|test|check|clippy|fmt|nextest run)${ANY}`] },
  {
    manifests: ["pom.xml"],
    commands: [`(?:mvn|[.]/mvnw)${OPTIONS}(?: (?:clean|compile|test|package|verify)${OPTIONS})+`],
  },
  {
    manifests: ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
    commands: [
      String.raw`(?:gradle|[.]/gradlew)${OPTIONS}(?: (?:\S*:)?(?:clean|assemble|build|check|test)(?: --tests \S+| -\S+)*)+`,
    ],
  },
  {
    manifests: ["Makefile", "makefile", "GNUmakefile"],
    commands: [String.raw`make(?: -j\d*| -s| all| ${TASK})*`],
  },
];

/** Undefined for any other command. */
export function judgeBuildTool(
  program: string,
  words: string[],
  from: string,
  place: Place,
): Verdict | undefined {
  const line = [program, ...words].join(" ");
  const isHere = (name: string): boolean =>
    [from, place.slot].some((at) => fs.existsSync(path.join(at, name)));
  const usual = STACKS.some(
    ({ manifests, commands }) =>
      new RegExp(`^(?:${commands.join("|")})$`).test(line) && manifests.some(isHere),
  );
  if (!usual) return undefined;
  if (REWRITES.test(line) && place.writing !== "allow") return place.writing;
  // `--outDir ../x` or `--prefix /x` would take the tool out of the slot.
  return words.every((word) => place.holds(pathIn(word), from)) ? "allow" : "ask";
}
