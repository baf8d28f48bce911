// A run's changes, for a person to read, and whose they are.
import type { Comment } from "../core/requests.ts";
import { leadTask, type State } from "../core/state.ts";
import type { Work } from "../core/steps.ts";
import type { Repository } from "../host/git/repository.ts";
import type { Diff, DiffScope } from "./api.ts";

async function rangesOf({ git }: Repository, state: State, { task, phase }: DiffScope): Promise<Work[]> {
  const each = (commits: string[]): Work[] => commits.map((commit) => ({ parent: `${commit}^`, commit }));
  if (task !== undefined) {
    const unit = state.unitOfTask.get(task);
    return unit?.work ? [unit.work] : each(unit?.commits ?? []);
  }
  if (phase === undefined) return [{ parent: state.base.commit, commit: state.tip }];
  const own = new Set(state.phases.get(phase)?.units.flatMap((unit) => unit.commits));
  const landed = await git.text(["rev-list", "--reverse", `${state.base.commit}..${state.tip}`]);
  return each(landed.split("\n").filter((commit) => own.has(commit)));
}

export async function diffOf(repository: Repository, state: State, scope: DiffScope): Promise<Diff> {
  const files = new Map<string, Diff["files"][number]>();
  for (const { parent, commit } of await rangesOf(repository, state, scope)) {
    const fields = await repository.git.fields([
      "diff-tree",
      "-r",
      "-z",
      "-M",
      "--name-status",
      parent,
      commit,
    ]);
    for (let at = 0; at < fields.length; ) {
      const status = fields[at++] as string;
      const from = fields[at++] as string;
      const path = status.startsWith("R") ? (fields[at++] as string) : from;
      const first = files.get(from);
      files.delete(from);
      const before = first ? first.before : status === "A" ? null : { commit: parent, path: from };
      files.set(path, { path, before, after: status === "D" ? null : { commit, path } });
    }
  }
  const { task, phase } = scope;
  const part = task === undefined ? state.phases.get(phase ?? Number.NaN)?.phase : state.tasks.get(task);
  return { title: part ? `${part.id} ${part.title}` : state.plan.title, files: [...files.values()] };
}

/** Gives each comment that names no task to the one that last wrote its line. */
export async function withOwners({ git }: Repository, state: State, comments: Comment[]): Promise<Comment[]> {
  const owners = new Map(
    [...state.units.values()].flatMap((unit) => unit.commits.map((commit) => [commit, leadTask(unit).id])),
  );
  const owned: Comment[] = [];
  for (const comment of comments) {
    const { task, file, line, commit = state.tip } = comment;
    const asked = task === undefined && file && line && /^[0-9a-f]+$/.test(commit);
    const blame = asked
      ? await git.text(["blame", "--porcelain", `-L${line},${line}`, commit, "--", file], { allow: [128] })
      : "";
    owned.push({ ...comment, task: task ?? owners.get(blame.split(" ", 1)[0] as string) });
  }
  return owned;
}
