// A project's usual build and test tools. They run the project's code, as its checks do.
import fs from "node:fs";
import path from "node:path";
import type { Place, Verdict } from "./place.ts";
import { pathIn } from "./shell-line.ts";

/** A script or a target with a name such as these, and not `deploy` or `release`. */
const TASK = String.raw`(?:test|tests|build|lint|check|typecheck|type-check|types|compile|format|fmt|coverage)(?:[:_-](?!\S*(?:deploy|publish|release|push|upload|install))[\w:-]+)?`;
const NODE_TOOLS = "tsc|vitest|jest|mocha|ava|eslint|biome|prettier|stylelint|playwright test|vite build";
const PYTHON_TOOLS = "pytest|unittest|ruff|mypy|pyright|black|isort|flake8|pylint|py_compile|tox";
const OPTIONS = String.raw`(?: -\S+)*`;
const MAVEN_OPTIONS = String.raw`(?: -pl \S+| -\S+)*`;
const ANY = "(?: .*)?";
/** Options that say how loud a package manager is, or which package of the project it works on. */
const WORKSPACE = String.raw`(?: (?:-s|--silent|-r|--workspaces|(?:-w|--workspace|--filter|-F|--prefix|-C|workspace)[ =][^-\s]\S*))*`;
const PYTHON = "python(?:3(?:[.]\\d+)?)?";
/** These are run for what they write, where a build or a test only leaves output behind. */
const REWRITES = [
  /^(?!.* (?:-[kt]|--) ).* (ci|i|install|sync|tidy|restore|fmt|format|\S+:(fix|write))( |$)/,
  / (--write|--fix)( |$)/,
  /(^|[ /])(gofmt|prettier) (.* )?-w( |$)|(^|[ /])(black|isort) /,
];
const ONLY_CHECKS = / --(check|diff|verify-no-changes)/;
/** Options with which a build sends what it made somewhere. */
const UPLOADS = /^-(-scan$|(-|P\S*)(deploy|publish|push|upload))/;

/** With one of these files (or, after a dot, endings) in the project, a command that matches one of these patterns as a whole. */
const STACKS: { manifests: string[]; commands: string[] }[] = [
  {
    manifests: ["package.json"],
    commands: [
      `(?:npm|pnpm|yarn|bun)${WORKSPACE}(?: run${WORKSPACE})? ${TASK}${ANY}`,
      "npm (?:t|ls)(?: .*)?",
      // What the manifest declares, and no package besides.
      "(?:npm|pnpm|yarn|bun) (?:ci|i|install)(?: --(?:silent|prefer-offline|frozen-lockfile|immutable|ignore-scripts|no-audit|no-fund))*",
      `(?:(?:npx(?: --no-install)?|npm exec(?: --)?|bunx|pnpm|pnpm exec|yarn) |(?:[.]/)?node_modules/[.]bin/)?(?:${NODE_TOOLS})${ANY}`,
      `node(?: --experimental-[a-z-]+)* --(?:test|check)${ANY}`,
    ],
  },
  {
    manifests: ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "manage.py"],
    commands: [
      `(?:(?:uv|poetry) run |(?:[.]/)?[.]?venv/(?:bin|Scripts)/)?(?:(?:${PYTHON} -m )?(?:${PYTHON_TOOLS})|${PYTHON} manage[.]py test)${ANY}`,
      "uv sync(?: --locked| --frozen)?",
      "poetry install",
    ],
  },
  {
    manifests: ["go.mod"],
    commands: [`(?:go (?:build|test|vet|fmt|list|mod tidy|mod download)|gofmt|golangci-lint run)${ANY}`],
  },
  { manifests: ["Cargo.toml"], commands: [`cargo (?:build|test|check|clippy|fmt|nextest run)${ANY}`] },
  {
    manifests: ["pom.xml"],
    commands: [`(?:mvn|[.]/mvnw)${MAVEN_OPTIONS}(?: (?:clean|compile|test|package|verify)${MAVEN_OPTIONS})+`],
  },
  {
    manifests: ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
    commands: [
      String.raw`(?:gradle|[.]/gradlew)${OPTIONS}(?: (?:\S*:)?(?:clean|assemble|build|check|test|(?:test|compile|assemble)(?:Debug|Java|Kotlin|Test)\w*)(?: --tests \S+| -\S+)*)+`,
    ],
  },
  {
    manifests: ["Makefile", "makefile", "GNUmakefile"],
    commands: [String.raw`make(?: -j\d*| -s| all| clean| ${TASK})*`],
  },
  {
    manifests: [".sln", ".slnx", ".csproj", ".fsproj"],
    commands: [`dotnet (?:build|test|restore|format)${ANY}`],
  },
  {
    manifests: ["Gemfile"],
    commands: [
      `(?:bundle exec |bin/)?(?:rspec|rubocop|rails test)${ANY}`,
      "(?:bundle exec )?rake (?:test|spec)",
      "bundle install",
    ],
  },
  {
    manifests: ["composer.json"],
    commands: [`(?:[.]/)?vendor/bin/(?:phpunit|pest|phpstan)${ANY}`, `composer (?:install|(?:run )?${TASK})`],
  },
  {
    manifests: ["CMakeLists.txt"],
    commands: [
      String.raw`cmake(?: -[SB] ?\S+| -D\S+| --build \S+| -j ?\d*)+`,
      String.raw`ctest(?: (?:--test-dir|-R) \S+| --output-on-failure| -j ?\d*)*`,
    ],
  },
  { manifests: ["mix.exs"], commands: [`mix (?:compile|test|format)${ANY}`] },
  { manifests: ["Package.swift"], commands: [`swift (?:build|test)${ANY}`] },
  { manifests: ["pubspec.yaml"], commands: [`(?:dart|flutter) (?:test|analyze|format)${ANY}`] },
  { manifests: ["deno.json", "deno.jsonc"], commands: [`deno (?:test|check|lint|fmt)${ANY}`] },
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
    [from, place.slot].some((at) =>
      name.startsWith(".")
        ? namesIn(at).some((each) => each.endsWith(name))
        : fs.existsSync(path.join(at, name)),
    );
  const usual = STACKS.some(
    ({ manifests, commands }) =>
      new RegExp(`^(?:${commands.join("|")})$`).test(line) && manifests.some(isHere),
  );
  if (!usual) return undefined;
  const rewrites = REWRITES.some((each) => each.test(line)) && !ONLY_CHECKS.test(line);
  if (rewrites && place.writing !== "allow") return place.writing;
  if (words.some((word) => UPLOADS.test(word))) return "ask";
  // `--outDir ../x`, `--prefix /x` or `--report html:/x` would take the tool out of the slot.
  const paths = words.map(pathIn).flatMap((word) => [word, word.replace(/^[\w-]{2,}[:=](?!\/\/)/, "")]);
  return paths.every((file) => place.holds(file, from)) ? "allow" : "ask";
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
