// A slot is a repository of its own that borrows the user's objects, as `git clone --shared` makes.
// It is written directly: that takes no process, and the same code mends whatever an agent did to it.
import { createHash } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { parseEnv } from "node:util";
import { listRefs, type Repository } from "../git/repository.ts";
import { createRedactor, type Redact, secretValues } from "../secrets.ts";

/** Settings that reach other repositories, hold credentials, or describe the user's own checkout. */
const NOT_TAKEN =
  /^(?:(?:remote|branch|url|credential|http|include|includeif|extensions|submodule|maintenance|gc|safe|index|sendemail)\.|core\.(?:worktree|bare|repositoryformatversion|sparsecheckout.*|fsmonitor|splitindex|untrackedcache)$)/;
const COPIED = ["shallow", "info/exclude", "info/attributes"];
/** All else in a slot's git folder is an agent's leftovers: stashes, branches, a merge in progress, locks. */
const KEPT = new Set(["objects", "index", "hooks", "modules"]);
const LARGEST_ENV_FILE = 2 ** 20;

export interface Blueprint {
  /** Of the git folder, by relative path. */
  files: Map<string, string>;
  hooks: Map<string, string>;
  /** Untracked files that `.worktreeinclude` names. */
  included: string[];
  /** Changes when the hooks or the included files do. */
  stamp: string;
  redact: Redact;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

function renderConfig(entries: [string, string][]): string {
  return entries
    .map(([key, value]) => {
      const [section, ...rest] = key.split(".");
      const name = rest.pop();
      return `[${section}${rest.length > 0 ? ` ${quoted(rest.join("."))}` : ""}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join("");
}

export async function drawBlueprint(repository: Repository): Promise<Blueprint> {
  const { git, common, root } = repository;
  const [listed, refs] = await Promise.all([
    git.fields(["config", "--list", "-z", "--show-scope"]),
    listRefs(git, "refs/heads", "refs/tags", "refs/remotes"),
  ]);
  // The effective settings, so that an identity chosen by `includeIf "gitdir:…"` holds in the slot too.
  const settings = listed.flatMap((entry, at): [string, string][] => {
    const [key = "", ...value] = entry.split("\n");
    return at % 2 === 1 && listed[at - 1] !== "command"
      ? [[key, value.length > 0 ? value.join("\n") : "true"]]
      : [];
  });
  const setting = (name: string): string | undefined => settings.findLast(([key]) => key === name)?.[1];
  const format = setting("extensions.objectformat");
  const config = renderConfig([
    ["core.repositoryformatversion", format ? "1" : "0"],
    ...(format ? [["extensions.objectformat", format] as [string, string]] : []),
    ["lfs.storage", join(common, "lfs")],
    ...settings.filter(([key]) => !NOT_TAKEN.test(key)),
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ["url.a-slot-cannot-push://.pushInsteadOf", ""],
  ]);
  const packed = [...refs]
    .filter(([ref]) => !ref.startsWith("refs/heads/stepwell/"))
    .map(([ref, commit]) => `${commit} ${ref}\n`);
  const files = new Map([
    ["config", config],
    ["packed-refs", packed.join("")],
    ["objects/info/alternates", `${join(common, "objects")}\n`],
    ...COPIED.filter((name) => existsSync(join(common, name))).map((name): [string, string] => [
      name,
      readFileSync(join(common, name), "utf8"),
    ]),
  ]);

  const hooksFolder = join(common, "hooks");
  const hookNames = existsSync(hooksFolder)
    ? readdirSync(hooksFolder, { recursive: true, encoding: "utf8" })
    : [];
  const isFile = (path: string): boolean => !!statSync(path, { throwIfNoEntry: false })?.isFile();
  const hooks = new Map(
    hookNames
      .map((name): [string, string] => [name, join(hooksFolder, name)])
      .filter(([name, path]) => !name.endsWith(".sample") && isFile(path)),
  );
  const included = (await includedFiles(repository, setting("core.hookspath"))).filter((name) =>
    isFile(join(root, name)),
  );

  const hash = createHash("sha256").update(config);
  const secrets: string[] = [];
  for (const path of [...hooks.values(), ...included.map((name) => join(root, name))]) {
    const { size, mtimeMs } = statSync(path);
    hash.update(`${path} ${size} ${mtimeMs}\n`);
    if (size < LARGEST_ENV_FILE && /env|vars/i.test(path.slice(dirname(path).length))) {
      secrets.push(...secretValues(parseEnv(readFileSync(path, "utf8")) as NodeJS.ProcessEnv));
    }
  }
  return {
    files,
    hooks,
    included,
    stamp: hash.digest("hex"),
    redact: createRedactor([...secretValues(git.env), ...(await withoutPublic(repository, secrets))]),
  };
}

/** A development default that is also in a committed example is no secret. */
async function withoutPublic({ git }: Repository, values: string[]): Promise<string[]> {
  if (values.length === 0) return [];
  const args = ["grep", "--cached", "-F", "-h", "-f", "-", "--", "*env*", "*compose*", "*.md"];
  const found = await git.text(args, {
    input: values.filter((value) => !value.includes("\n")).join("\n"),
    env: { GIT_LITERAL_PATHSPECS: "0" },
    allow: [1, 128],
  });
  return values.filter((value) => !found.includes(value));
}

/** Hooks that a tool such as husky keeps in an ignored folder come along too, or they would silently not run. */
async function includedFiles({ git, root }: Repository, hooksPath: string | undefined): Promise<string[]> {
  const list = ["ls-files", "-z", "--others"];
  const named = existsSync(join(root, ".worktreeinclude"))
    ? git.fields([...list, "--ignored", "--exclude-from=.worktreeinclude"])
    : [];
  const inside = hooksPath && !isAbsolute(hooksPath) && !/^(?:~|\.\.|\.git\/)/.test(hooksPath);
  const hooks = inside ? git.fields([...list, "--ignored", "--exclude-standard", "--", hooksPath]) : [];
  return [...new Set((await Promise.all([named, hooks])).flat())].filter(
    (name) => !/(?:^|\/)node_modules\//.test(name),
  );
}

function put(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Leaves the git folder as the blueprint draws it, with `extra` written over that. */
export function buildGitFolder(
  folder: string,
  blueprint: Blueprint,
  extra: Record<string, string | undefined>,
): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) rmSync(folder, { force: true });
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder))
    if (!KEPT.has(name)) rmSync(join(folder, name), { recursive: true, force: true });
  mkdirSync(join(folder, "refs", "heads"), { recursive: true });
  for (const [name, text] of blueprint.files) if (extra[name] === undefined) put(join(folder, name), text);
  for (const [name, text] of Object.entries(extra)) if (text !== undefined) put(join(folder, name), text);
  copyFiles([...blueprint.hooks].map(([name, from]) => [from, join(folder, "hooks", name)]));
}

/** Removes first, so that a link left in a file's place is never written through. */
export function copyFiles(pairs: [from: string, to: string][]): void {
  for (const [from, to] of pairs) {
    if (!existsSync(from)) continue;
    rmSync(to, { force: true, recursive: true });
    mkdirSync(dirname(to), { recursive: true });
    copyFileSync(from, to);
  }
}
