// A commit holds only a submodule's pointer. Edits inside one are saved as a patch and taken out, so they are neither lost nor relied on.
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Git } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { withIndex } from "../git/trees.ts";
import type { Redact } from "../secrets.ts";
import { gitFolderOf, listGitlinks, submoduleNames } from "./gitlinks.ts";
import { ignorePattern } from "./outputs.ts";
import { fetchMissingObjects } from "./partial-clone.ts";
import { type Checkout, emptyFolder, inBatches, layTree, openSubmodule, pointAt } from "./submodules.ts";

/** What running the project leaves in a submodule, whose own ignore rules may not foresee it. */
const BY_PRODUCTS = ["node_modules/", "__pycache__/", "*.pyc", "*.o", ".DS_Store"];
const PATCH = ["-p", "--binary", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"];

type Keep = (path: string, patch: Buffer) => void;

function folderFor({ store }: Repository, ref: string): string {
  return join(store, "submodule-edits", ...ref.split("/").slice(2));
}

/** The edits that were taken out of the work under this ref. */
export function editsSetAside(repository: Repository, ref: string): { submodule: string; patch: string }[] {
  const folder = folderFor(repository, ref);
  return (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
    .filter((name) => /[\\/][0-9a-f]{8}\.patch$/.test(name))
    .map((name) => ({
      submodule: name.replaceAll("\\", "/").replace(/\/[^/]+$/, ""),
      patch: join(folder, name),
    }));
}

/** Also stages each pointer that was moved to a commit which exists outside the slot. */
export async function setSubmoduleEditsAside(slot: Checkout, ref: string, redact: Redact): Promise<void> {
  const keep: Keep = (path, patch) => {
    const folder = join(folderFor(slot.source?.repository as Repository, ref), path);
    const text = patch.toString();
    const safe = redact(text);
    mkdirSync(folder, { recursive: true });
    const name = `${hash("sha256", patch).slice(0, 8)}.patch`;
    writeFileAtomic.sync(join(folder, name), safe === text ? patch : safe);
  };
  for (const [path, commit] of await examine(slot, keep, true))
    await slot.git.call(["update-index", "--add", "--replace", "--cacheinfo", "160000", commit, path]);
}

/** Returns the pointers that have moved. */
async function examine(parent: Checkout, keep: Keep, mayMove: boolean): Promise<Map<string, string>> {
  const [links, names] = await Promise.all([listGitlinks(parent.git), submoduleNames(parent.git)]);
  const added = [...names.keys()].filter(
    (path) => !links.has(path) && existsSync(join(parent.git.cwd, path, ".git")),
  );
  const moved = new Map<string, string>();
  await inBatches([...links.keys(), ...added], async (path) => {
    const submodule = await openSubmodule(parent, path, names.get(path));
    if (!submodule || readdirSync(submodule.git.cwd).length === 0) return;
    const { git, outputs } = submodule;
    const pinned = links.get(path);
    const head = gitFolderOf(git.cwd) && (await git.resolve("HEAD"));
    const commit = head && head !== pinned && mayMove && (await isPublished(submodule, head)) ? head : pinned;
    if (!commit || !(await pointAt(submodule, commit)))
      return takeOutFiles(parent, git, (patch) => keep(path, patch));
    if (commit !== pinned) moved.set(path, commit);

    const { source } = submodule;
    if (source?.plan.promisor) await fetchMissingObjects(source.repository, source.plan.promisor, commit);
    await git.call(["read-tree", "--reset", commit]);
    // After a move, the submodules inside it may be at their old commits or their new ones.
    await examine(submodule, (inner, patch) => keep(`${path}/${inner}`, patch), commit !== pinned);
    const excludes = join(gitFolderOf(git.cwd) as string, "info", "exclude");
    mkdirSync(dirname(excludes), { recursive: true });
    const own = source?.plan.files.get("info/exclude") ?? "";
    writeFileSync(excludes, [own, ...BY_PRODUCTS, ...outputs.map(ignorePattern), ""].join("\n"));
    await git.call(["add", "--all", "--ignore-errors", "--no-warn-embedded-repo"], { allow: [1] });
    const { bytes } = await git.call(["diff-index", "--cached", ...PATCH, commit, "--"]);
    if (bytes.length === 0) return;
    keep(path, bytes);
    await layTree(submodule, commit);
  });
  return moved;
}

/** A pointer to a commit that only this slot has would be of no use to anyone. */
async function isPublished({ git, source }: Checkout, commit: string): Promise<boolean> {
  if (source) return !!(await source.repository.git.resolve(`${commit}^{commit}`));
  return (await git.text(["rev-list", "--max-count=1", commit, "--not", "--remotes", "--"])) === "";
}

/** For a folder with no commit to compare with: every file in it is an edit. */
async function takeOutFiles(parent: Checkout, { cwd }: Git, keep: (patch: Buffer) => void): Promise<void> {
  rmSync(join(cwd, ".git"), { recursive: true, force: true });
  const git = parent.git.at(cwd).with([], { GIT_DIR: gitFolderOf(parent.git.cwd), GIT_WORK_TREE: cwd });
  const nothing = await git.emptyTree();
  const tree = await withIndex(git, nothing, (indexed) =>
    indexed.call(["add", "--all", "--ignore-errors"], { allow: [1] }),
  );
  if (tree !== nothing) keep((await git.call(["diff-tree", "-r", ...PATCH, nothing, tree])).bytes);
  await emptyFolder(cwd);
}
