import picomatch from "picomatch/posix.js";

const LOCK_FILES = new Set([
  "package-lock.json",
  "npm-shrinkwrap.json",
  "yarn.lock",
  "pnpm-lock.yaml",
  "bun.lock",
  "bun.lockb",
  "deno.lock",
  "uv.lock",
  "poetry.lock",
  "pdm.lock",
  "Pipfile.lock",
  "pylock.toml",
  "Cargo.lock",
  "go.sum",
  "go.work.sum",
  "Gemfile.lock",
  "composer.lock",
  "gradle.lockfile",
  "packages.lock.json",
  "Package.resolved",
  "Podfile.lock",
  "pubspec.lock",
  "mix.lock",
  "flake.lock",
]);

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(fileName(path));
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Whether a plan's file, folder or glob covers `path`, which is as git prints it. */
export function matchesDeclared(declared: string, path: string): boolean {
  const pattern = normalise(declared);
  return contains(pattern, path) || (isGlob(pattern) && matcher(pattern)(path));
}

/** Whether some file could match both. Between two globs a doubt counts as yes, which only costs time. */
export function declaredOverlap(a: string, b: string): boolean {
  const [first, second] = [normalise(a), normalise(b)];
  if (contains(first, second) || contains(second, first)) return true;
  if (isGlob(first) && isGlob(second)) return globsOverlap(first, second);
  if (isGlob(first)) return reaches(first, second, b.endsWith("/"));
  return isGlob(second) && reaches(second, first, a.endsWith("/"));
}

export function normalise(declared: string): string {
  const segments = declared.split(/[\\/]/);
  return segments.filter((segment) => segment !== "" && segment !== ".").join("/");
}

function contains(folder: string, path: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** Brackets and parentheses are always literal: in a plan they are far likelier a route than a pattern. */
export function isGlob(pattern: string): boolean {
  return /[*?]|\{.*,.*\}/.test(pattern);
}

/** The scheduler compares the same few patterns again and again. */
const matchers = new Map<string, (path: string) => boolean>();

function matcher(glob: string): (path: string) => boolean {
  let matches = matchers.get(glob);
  if (!matches) {
    if (matchers.size >= 10_000) matchers.clear();
    const escaped = glob.replace(/[[\]()!|]/g, "\\$&");
    // `src/*.ts` names files, while `packages/*` and `src/{a,b}` may name folders.
    matches = picomatch(/\.[^/]*$/.test(glob) ? escaped : [escaped, `${escaped}/**`], { dot: true });
    matchers.set(glob, matches);
  }
  return matches;
}

/** Whether a glob matches a plain path, or something inside it if that may be a folder. */
function reaches(glob: string, path: string, isFolder: boolean): boolean {
  if (matcher(glob)(path)) return true;
  return (isFolder || !fileName(path).includes(".")) && globsOverlap(glob, `${path}/**`);
}

function globsOverlap(a: string, b: string): boolean {
  const [first, second] = [a.split("/"), b.split("/")];
  for (const [depth, left] of first.entries()) {
    const right = second[depth];
    if (right === undefined) return !fileName(b).includes(".");
    // From here the depths no longer line up, and only the endings can still tell the two apart.
    if (spansFolders(left) || spansFolders(right)) return endingsAgree(fileName(a), fileName(b));
    if (!segmentsOverlap(left, right)) return false;
  }
  return first.length === second.length || !fileName(a).includes(".");
}

function spansFolders(segment: string): boolean {
  return segment.includes("**") || /\{[^}]*$/.test(segment);
}

function endingsAgree(a: string, b: string): boolean {
  return (
    !a.includes(".") || !b.includes(".") || /^[^{]*\}/.test(a) || /^[^{]*\}/.test(b) || segmentsOverlap(a, b)
  );
}

function segmentsOverlap(a: string, b: string): boolean {
  if (!isGlob(a)) return isGlob(b) ? matcher(b)(a) : a === b;
  if (!isGlob(b)) return matcher(a)(b);
  const [left, right] = [a.split(/[*?]|\{.*\}/), b.split(/[*?]|\{.*\}/)];
  const [startA = "", startB = "", endA = "", endB = ""] = [left[0], right[0], left.at(-1), right.at(-1)];
  return (
    (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA))
  );
}
