export const GRADLE_FILES = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
/** In the order that make tries them. */
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
export const REQUIREMENT_FILES = [
  "requirements.txt",
  "requirements-dev.txt",
  "requirements_dev.txt",
  "requirements-test.txt",
  "dev-requirements.txt",
  "test-requirements.txt",
  "requirements/dev.txt",
  "requirements/test.txt",
];

/** Ignored build output that may stay between checks, because its tool notices when it is stale. */
export const DEFAULT_CACHES: string[] = [
  // Not all of `target`: Maven uses that name too, and keeps classes and reports of deleted sources.
  "**/target/debug/**",
  "**/target/release/**",
  "**/target/.rustc_info.json",
  "**/target/CACHEDIR.TAG",
  "**/.gradle/**",
  "**/.mypy_cache/**",
  "**/.ruff_cache/**",
  "**/.next/cache/**",
];

const DEPENDENCY_FILES = [
  "package.json",
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "pnpm-workspace.yaml",
  "yarn.lock",
  ".yarnrc.yml",
  "pyproject.toml",
  "setup.py",
  "uv.lock",
  "go.mod",
  "Cargo.toml",
  "Cargo.lock",
  "pom.xml",
  "gradle.lockfile",
  ...GRADLE_FILES,
];
const MANIFESTS = new Set([
  ...DEPENDENCY_FILES,
  ...REQUIREMENT_FILES,
  ...MAKEFILES,
  "mvnw",
  "gradlew",
  "pytest.ini",
  "manage.py",
]);
/** Also those of tools that are not detected, since a configured set-up may use any. */
const SETUP_INPUTS = new Set([
  ...DEPENDENCY_FILES,
  ".npmrc",
  ".yarnrc",
  ".pnpmfile.cjs",
  "bun.lockb",
  "deno.json",
  "setup.cfg",
  "uv.toml",
  ".python-version",
  "Pipfile",
  "go.sum",
  "go.work",
  "libs.versions.toml",
  "Gemfile",
  "composer.json",
  "mix.exs",
  "pubspec.yaml",
]);

/** Whether a change to this file can change what `detect` finds. Paths start at the project's root. */
export function isManifest(path: string): boolean {
  return MANIFESTS.has(path);
}

/** Whether a change to this file, at any depth, means that set-up must run again. */
export function isSetupInput(path: string): boolean {
  return (
    SETUP_INPUTS.has(path.slice(path.lastIndexOf("/") + 1)) ||
    /\.lock$|\.csproj$|(?:requirements|constraints)[^/]*\.txt$|(?:^|\/)(?:requirements\/[^/]+\.txt|patches\/[^/]+\.patch)$/.test(
      path,
    )
  );
}
