import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { NotARepository, UserError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { Git } from "./git.ts";
import { transactRefs } from "./ref-writer.ts";

const OLDEST_GIT = 2_038;

/** The user's repository. */
export interface Repository {
  root: string;
  /** This checkout's own git folder, which differs from `common` in a linked worktree. */
  gitFolder: string;
  common: string;
  /** Where Stepwell keeps journals and logs. */
  store: string;
  git: Git;
}

/** Variables that point at the user's checkout, or at a run that this process is inside. */
const CHECKOUT_VARIABLE =
  /^(?:VIRTUAL_ENV|PYTHONPATH|INIT_CWD|PWD|OLDPWD|NODE_TEST_CONTEXT|GIT_(?:DIR|WORK_TREE|INDEX_FILE|INDEX_VERSION|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)|npm_(?:package_.*|lifecycle_.*|config_local_prefix)|STEPWELL_(?:ROLE|TASK|ATTEMPT|SLOT|BASE|ANCHOR|RESULT))$/;

export function withoutCheckoutVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !CHECKOUT_VARIABLE.test(name)));
}

export async function findRepository(folder: string, fullEnv: NodeJS.ProcessEnv): Promise<Repository> {
  const env = withoutCheckoutVariables(fullEnv);
  const asked = ["--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  if (!existsSync(folder)) throw new UserError(`The folder ${folder} does not exist. Name one that does.`);
  const { exit, bytes, stderr } = await new Git(folder, env).call(["rev-parse", ...asked], {
    allow: [128],
    env: { LC_ALL: "C" },
  });
  if (/not a git repository: .*worktrees|gitfile does not point/.test(stderr))
    throw new UserError(
      `${folder} points to a repository that is no longer there. If that has moved, run “git worktree repair” in it.`,
    );
  if (exit !== 0) {
    throw /not a git repository/.test(stderr)
      ? new NotARepository(
          `${folder} is not a git repository. Run Stepwell inside one, or make one with “git init”.`,
        )
      : new UserError(`Git cannot work in ${folder}: ${oneLine(stderr, 600)}`);
  }
  const [root, gitFolder, common] = bytes
    .toString()
    .trim()
    .split("\n")
    .slice(-3)
    .map((path) => resolve(folder, path)) as [string, string, string];
  return {
    root,
    gitFolder,
    common,
    store: join(common, "stepwell"),
    git: new Git(root, env, ["core.fsync=objects,reference"]),
  };
}

/** Refuses what would otherwise fail at the first commit, after an agent had been paid. */
export async function requireUsableGit({ git }: Repository): Promise<void> {
  const [version, identity] = await Promise.all([
    git.text(["version"]),
    git.call(["var", "GIT_COMMITTER_IDENT"], { allow: [128] }),
  ]);
  const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
  if (Number(major) * 1000 + Number(minor) < OLDEST_GIT) {
    throw new UserError(
      `Stepwell needs git 2.38 or later to merge in memory, and found ${version}. Upgrade git.`,
    );
  }
  if (identity.exit !== 0) {
    throw new UserError(
      "Git does not know who you are, so it cannot commit. Set user.name and user.email with “git config”.",
    );
  }
}

/** The folder in which a branch is checked out, if any. */
export async function checkoutOf({ git, common }: Repository, branch: string): Promise<string | undefined> {
  // This is asked after every landing. A reftable keeps no branch in these files, and a branch may be an alias.
  const isAlias = (file: string): boolean =>
    !!statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file, "utf8").startsWith("ref: ");
  const mayBe = (head: string): boolean =>
    !head.startsWith("ref: ") ||
    head.endsWith(`/${branch}`) ||
    head.endsWith("/.invalid") ||
    isAlias(join(common, head.slice("ref: ".length)));
  if (!textsInCheckouts(common, ["HEAD"]).some(mayBe)) return undefined;
  const fields = await git.fields(["worktree", "list", "--porcelain", "-z"]);
  const at = fields.indexOf(`branch refs/heads/${branch}`);
  return fields
    .slice(0, Math.max(at, 0))
    .findLast((field) => field.startsWith("worktree "))
    ?.slice("worktree ".length);
}

/** Whether the checkout is still on the detached HEAD that `start` was, or on commits made on it. */
export async function isDetachedAfter({ git, gitFolder }: Repository, start: string): Promise<boolean> {
  const busy = ["rebase-merge", "rebase-apply", "BISECT_LOG"].some((name) =>
    existsSync(join(gitFolder, name)),
  );
  const onBranch = (await git.call(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] })).exit === 0;
  return !busy && !onBranch && git.isAncestor(start, "HEAD");
}

/** A rebase detaches HEAD, yet moves its branch when it ends, over whatever was put there meanwhile. */
export function isBeingRebased({ common }: Repository, branch: string): boolean {
  return textsInCheckouts(common, ["rebase-merge/head-name", "rebase-apply/head-name"]).includes(
    `refs/heads/${branch}`,
  );
}

/** What these files hold in the git folder of each checkout. */
function textsInCheckouts(common: string, names: string[]): string[] {
  const linked = join(common, "worktrees");
  const folders = [
    common,
    ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : []),
  ];
  return folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .filter((file) => existsSync(file))
    .map((file) => readFileSync(file, "utf8").trim());
}

/** Copies what `commit` adds to `base`. Unlike a fetch, this costs the same however many refs there are. */
export async function copyCommit(from: Git, to: Git, commit: string, base: string): Promise<void> {
  const pack = await from.call(["pack-objects", "--revs", "--stdout", "--quiet", "--window=0"], {
    input: `${commit}\n^${base}\n`,
  });
  await to.call(["unpack-objects", "-q"], { input: pack.bytes });
}

export interface RefChange {
  ref: string;
  /** Absent to delete the ref. */
  to?: string;
  /** What it must point at now. `null`: it must not exist. */
  from?: string | null;
}

/** All or nothing. */
export async function changeRefs(git: Git, changes: RefChange[]): Promise<void> {
  const lines = changes.map(({ ref, to, from }) => {
    if (from === null) return `create ${ref} ${to}\n`;
    return `${to ? `update ${ref} ${to}` : `delete ${ref}`}${from ? ` ${from}` : ""}\n`;
  });
  if (lines.length > 0) await transactRefs(git, lines.join(""));
}

export async function listRefs(git: Git, ...prefixes: string[]): Promise<Map<string, string>> {
  const lines = await git.text(["for-each-ref", "--format=%(refname) %(objectname)", ...prefixes]);
  return new Map(
    lines
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ") as [string, string]),
  );
}
