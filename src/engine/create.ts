import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../core/errors.ts";
import type { RunCreated } from "../core/events.ts";
import type { Plan } from "../core/plan.ts";
import type { RunOptions, Settings } from "../core/settings.ts";
import { createRun } from "../core/stages/approval.ts";
import type { State } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { resolveSettings } from "../host/config.ts";
import { hasCode } from "../host/error-code.ts";
import { listRefs, type Repository, requireUsableGit } from "../host/git/repository.ts";
import { commitTree, wantsSigning } from "../host/git/trees.ts";
import { createJournal } from "../host/journal.ts";
import { formatProblems, loadPlan } from "../host/plan-source.ts";
import { RunFolder, runsFolder } from "../host/run-folder.ts";
import { createRedactor, type Redact, redactDeep, secretValues } from "../host/secrets.ts";
import { copyPlan, warningsOf } from "./plan-copies.ts";

const LONGEST_ID = 40;

export interface Creation {
  repository: Repository;
  /** Where relative paths start. */
  folder: string;
  /** Whether the editor's models can be an agent. */
  editor: boolean;
  known(): Promise<State[]>;
}

/** What a run starts from. With no `source`, its plan's files will be among its own documents. */
interface Seed extends Partial<Pick<RunCreated, "source" | "opening" | "planRisks">> {
  plan: Plan;
  isSame(run: State): boolean;
  copyInto?(folder: RunFolder, redact: Redact): Promise<void>;
}

export async function create(creation: Creation, planPath: string, options: RunOptions): Promise<string> {
  const path = resolve(creation.folder, planPath);
  const { plan, problems, digest, files } = await loadPlan(path, { independent: !!options.independent });
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new UserError(`The plan cannot be run.\n${formatProblems(path, errors)}`);
  if (plan.tasks.every((task) => task.done))
    throw new UserError(`Every task in ${path} is ticked, so there is nothing to run.`);
  return createOrContinue(creation, options, {
    plan,
    source: { path, digest },
    planRisks: warningsOf(problems),
    isSame: ({ source }) => source.path === path && source.digest === digest,
    copyInto: (folder) => copyPlan(folder, path, files, digest),
  });
}

/** Everything that can be refused is looked at before anything is made. */
export async function createOrContinue(
  { repository, editor, known }: Creation,
  options: RunOptions,
  seed: Seed,
): Promise<string> {
  const { git, root } = repository;
  const [{ settings, risks, conventions }, , refs, runs] = await Promise.all([
    resolveSettings(root, options, git.env, { editor }),
    requireUsableGit(repository),
    listRefs(git, "refs/heads/stepwell", "refs/stepwell/*/tip"),
    known(),
  ]);
  if (refs.has("refs/heads/stepwell")) {
    throw new UserError(
      "A branch named “stepwell” keeps git from making branches named stepwell/<run>. Rename it with “git branch -m”.",
    );
  }
  const base = await findBase(repository, options.base);
  const same = runs.find(
    (run) =>
      !run.ended && seed.isSame(run) && run.base.branch === base.branch && isAlike(run.settings, settings),
  );
  if (same) return same.run;

  const subjects = await git.text(["log", "--no-merges", "--max-count=10", "--format=%s", base.commit]);
  const redact = createRedactor(secretValues(git.env));
  const { plan, opening, planRisks = [] } = seed;
  const commitStyle = subjects.split("\n").map((subject) => oneLine(subject, 100));
  const texts = redactDeep({ plan, opening, commitStyle, risks, planRisks }, redact);
  const folder = await claimFolder(repository, texts.plan.title, refs);
  try {
    const at = Date.now();
    const source = seed.source ?? { path: folder.plan, digest: "" };
    await Promise.all([
      writeFile(folder.created, String(at)),
      seed.copyInto?.(folder, redact),
      ...conventions.map((name) => cp(join(root, name), join(folder.context, name), { dereference: true })),
    ]);
    const fields = {
      run: folder.run,
      branch: `stepwell/${folder.run}`,
      base,
      source,
      settings,
      conventions,
      ...texts,
    };
    await createJournal(folder.journal, at, createRun(fields, at));
    return folder.run;
  } catch (error) {
    await rm(folder.path, { recursive: true, force: true });
    throw error;
  }
}

/** The same command given again, as after a crash, goes on with its run and does not do the work twice. */
function isAlike(one: Settings, other: Settings): boolean {
  const comparable = (settings: Settings): unknown =>
    JSON.parse(JSON.stringify({ ...settings, preapproved: undefined }));
  return isDeepStrictEqual(comparable(one), comparable(other));
}

async function findBase({ git }: Repository, named: string | undefined): Promise<RunCreated["base"]> {
  const current = (await git.text(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] })).replace(
    /^refs\/heads\//,
    "",
  );
  const branch = named ?? (current || "HEAD");
  const ref = branch === "HEAD" ? branch : `refs/heads/${branch}`;
  const wellFormed =
    named === undefined || (await git.call(["check-ref-format", ref], { allow: [1] })).exit === 0;
  const commit = wellFormed ? await git.resolve(`${ref}^{commit}`) : undefined;
  if (commit) return { branch, commit };
  if (branch !== current)
    throw new UserError(
      `There is no local branch “${oneLine(branch, 80)}” to build on. “git branch” lists those there are.`,
    );
  // A repository with no commit yet: the run starts from an empty one, and the user's branch stays unborn.
  const tree = await git.text(["mktree"], { input: "" });
  return {
    branch,
    commit: await commitTree(git, tree, {
      parents: [],
      message: "Start the project\n",
      sign: await wantsSigning(git),
    }),
  };
}

/** Letters and digits of any script, which are safe in a ref and in a path. */
export function slugOf(title: string): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const slug = [...words.join("-")].slice(0, LONGEST_ID).join("").replace(/-$/, "");
  // Windows keeps these names for devices.
  return /^(?:|con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? ["run", slug].filter(Boolean).join("-") : slug;
}

async function claimFolder(
  repository: Repository,
  title: string,
  refs: Map<string, string>,
): Promise<RunFolder> {
  await mkdir(runsFolder(repository), { recursive: true });
  for (let number = 1; ; number++) {
    const folder = new RunFolder(repository, number === 1 ? slugOf(title) : `${slugOf(title)}-${number}`);
    const branch = `refs/heads/stepwell/${folder.run}`;
    if (
      [...refs.keys()].some(
        (ref) => ref === branch || ref.startsWith(`${branch}/`) || ref === `${folder.refs}/tip`,
      )
    )
      continue;
    try {
      await mkdir(folder.path);
      return folder;
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
  }
}
