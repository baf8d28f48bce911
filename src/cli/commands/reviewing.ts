import path from "node:path";
import { t } from "@vscode/l10n";
import { UserError } from "../../core/errors.ts";
import type { Comment } from "../../core/requests.ts";
import { some } from "../../core/text.ts";
import type { RunView } from "../../core/views/types.ts";
import type { Project } from "../../engine/api.ts";
import { placeComment } from "../../engine/comment-place.ts";
import { patchOf } from "../../engine/patch.ts";
import { type Context, currentProject } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { print, printJson, warn } from "../output.ts";
import { patchLines, statLines } from "../render/patch.ts";
import { record } from "./steering.ts";

export async function diff(
  flags: Context & { phase?: number; stat?: boolean },
  task?: string,
): Promise<ExitStatus> {
  const { phase } = flags;
  if (task !== undefined && phase !== undefined)
    throw new UserError(t`Name a task or give --phase, not both.`);
  const project = await currentProject();
  const { run, phases } = await project.view(flags.run);
  if (phase !== undefined && !phases.some(({ id }) => id === phase)) {
    const known =
      some(
        phases.map(({ id }) => String(id)),
        12,
      ) || t`none`;
    throw new UserError(t`Run ${run} has no phase ${phase}. Its phases: ${known}.`);
  }
  const changes = await project.diff(run, { task, phase });
  const patch = await patchOf(project.root, process.env, changes);
  if (flags.json)
    printJson({ run, title: changes.title, files: patch.files, ...(!flags.stat && { patch: patch.text }) });
  else if (patch.files.length === 0)
    warn(t`No changes yet. An agent's edits show here once it has finished.`);
  else print(flags.stat ? statLines(patch) : patchLines(patch));
  return EXIT.done;
}

/** `place` is a task's id, or `file:line`. */
async function commentAt(
  project: Project,
  view: RunView,
  place: string,
  text: string,
  task?: string,
): Promise<Comment> {
  if (view.tasks.some(({ id }) => id === place)) {
    if (task === undefined) return { text, task: place };
    throw new UserError(t`--task goes with a place such as src/cart.js:12, and ${place} is none.`);
  }
  const [, file, line] = /^(.+):(\d+)$/.exec(place) ?? [];
  if (file === undefined)
    throw new UserError(
      t`“${place}” is neither a task of run ${view.run} nor a place such as src/cart.js:12.`,
    );
  // As a shell completes it, or else as `diff` prints it.
  const paths = [path.relative(project.root, path.resolve(file)), path.normalize(file)];
  return placeComment(
    project,
    view,
    { text, task, line: Number(line) },
    paths.map((each) => each.replaceAll(path.sep, "/")),
  );
}

export async function comment(
  flags: Context & { task?: string },
  place: string,
  text: string,
): Promise<ExitStatus> {
  const project = await currentProject();
  const view = await project.view(flags.run);
  const comments = [await commentAt(project, view, place, text, flags.task)];
  return record(
    { ...flags, run: view.run },
    { type: "comments", comments },
    t`Recorded: a comment on ${place}.`,
  );
}
