// A submodule in a slot is made as the slot is: a repository of its own that borrows from the user's copy of it.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { shortCommit } from "../../core/text.ts";
import type { Git } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import { linkOnTheWay } from "../links.ts";
import { buildGitFolder, type GitFolderPlan, planGitFolder } from "./git-folder.ts";
import { gitFolderOf, gitInside, listGitlinks, submoduleNames } from "./gitlinks.ts";
import { readTreeWithLfs } from "./lfs.ts";
import { ignorePattern } from "./outputs.ts";
import { fetchMissingObjects } from "./partial-clone.ts";

const AT_ONCE = 8;

/** A slot, or a submodule in one. */
export interface Checkout {
  git: Git;
  gitFolder: string;
  /** The user's copy. A submodule that they never fetched has none: it is empty, unless set-up clones it. */
  source?: { repository: Repository; plan: GitFolderPlan };
  /** What set-up left in it. */
  outputs: string[];
}

/** By the plan of the parent, so that they are read again whenever that is. */
const plans = new WeakMap<GitFolderPlan, Map<string, GitFolderPlan>>();

async function sourceOf(parent: Checkout["source"], path: string, name: string): Promise<Checkout["source"]> {
  if (!parent) return undefined;
  const above = parent.repository;
  const root = join(above.root, path);
  // A linked worktree has submodules of its own, or else none, and then the main checkout's serve.
  const gitFolder = [
    gitFolderOf(root),
    join(above.gitFolder, "modules", name),
    join(above.common, "modules", name),
  ].find((folder) => folder && existsSync(join(folder, "HEAD")));
  if (!gitFolder) return undefined;
  const link = join(gitFolder, "commondir");
  const common = existsSync(link) ? resolve(gitFolder, readFileSync(link, "utf8").trim()) : gitFolder;
  // Its own checkout need not exist.
  const git = above.git.at(gitFolder).with([], { GIT_DIR: gitFolder, GIT_WORK_TREE: gitFolder });
  const repository = { ...above, root, gitFolder, common, git };
  const known = plans.get(parent.plan) ?? new Map<string, GitFolderPlan>();
  const plan = known.get(gitFolder) ?? (await planGitFolder(repository));
  plans.set(parent.plan, known.set(gitFolder, plan));
  return { repository, plan };
}

export async function openSubmodule(
  parent: Checkout,
  path: string,
  named?: string,
): Promise<Checkout | undefined> {
  const git = gitInside(parent.git, path);
  if (!git) return undefined;
  const name = named ?? path;
  const gitFolder = join(parent.gitFolder, "modules", name);
  const link = linkOnTheWay(parent.gitFolder, gitFolder);
  if (link) rmSync(link);
  return {
    git,
    gitFolder,
    source: await sourceOf(parent.source, path, name),
    outputs: parent.outputs.flatMap((each) =>
      each.startsWith(`${path}/`) ? each.slice(path.length + 1) : [],
    ),
  };
}

/** Puts its HEAD at `commit`, and leaves its files alone. False if it is no repository, or lacks the commit. */
export async function pointAt({ git, gitFolder, source }: Checkout, commit: string): Promise<boolean> {
  if (source) {
    buildGitFolder(gitFolder, source.plan, { HEAD: `${commit}\n` });
    rmSync(join(git.cwd, ".git"), { recursive: true, force: true });
    writeFileSync(join(git.cwd, ".git"), `gitdir: ${gitFolder}\n`);
    return !!(await source.repository.git.resolve(`${commit}^{commit}`));
  }
  if (!gitFolderOf(git.cwd)) return false;
  return (await git.call(["update-ref", "--no-deref", "HEAD", commit], { allow: [1, 128] })).exit === 0;
}

export async function emptyFolder(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  mkdirSync(folder);
}

export async function inBatches<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  for (let at = 0; at < items.length; at += AT_ONCE) {
    // A failure waits for the others, so that nothing is still writing when the slot is given back.
    const ends = await Promise.allSettled(items.slice(at, at + AT_ONCE).map(work));
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }
}

/** Makes the tracked files those of `tree`, in submodules too. Given `caches`, it also removes what is untracked. */
export async function layTree(
  checkout: Checkout,
  tree: string,
  caches?: string[],
): Promise<{ submodulesChanged: boolean }> {
  const { git, source, outputs } = checkout;
  const read = (): Promise<unknown> =>
    source
      ? readTreeWithLfs(git, tree, source.repository, source.plan.lfs)
      : git.call(["read-tree", "-u", "--reset", tree]);
  if (source?.plan.promisor) await fetchMissingObjects(source.repository, source.plan.promisor, tree);
  const before = await listGitlinks(git);
  await read();
  const links = await listGitlinks(git);
  // Git leaves a submodule's files behind when the tree no longer has it.
  const dropped = [...before.keys()].flatMap((path) =>
    links.has(path) ? [] : (gitInside(git, path)?.cwd ?? []),
  );
  for (const folder of dropped) await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  if (dropped.length > 0) await read();

  let submodulesChanged = dropped.length > 0;
  const names = links.size > 0 ? await submoduleNames(git) : undefined;
  await inBatches([...links], async ([path, commit]) => {
    const submodule = await openSubmodule(checkout, path, names?.get(path));
    if (!submodule) return;
    const wasThere = existsSync(join(submodule.git.cwd, ".git"));
    const isThere = await pointAt(submodule, commit);
    if (!isThere && submodule.source) {
      throw new UserError(
        `The submodule ${submodule.source.repository.root} lacks commit ${shortCommit(commit)}, which the run needs. Run “git fetch” in it, then try again.`,
      );
    }
    if (!isThere) await emptyFolder(submodule.git.cwd);
    const inner = isThere ? await layTree(submodule, commit, caches) : undefined;
    if (wasThere !== isThere || before.get(path) !== commit || inner?.submodulesChanged)
      submodulesChanged = true;
  });
  if (caches) {
    const kept = [...outputs.map(ignorePattern), ...caches];
    await git.call(["clean", "-ffdxq", ...kept.map((pattern) => `--exclude=${pattern}`)]);
  }
  return { submodulesChanged };
}
