// A place that was typed and not clicked may not exist, and an agent would be sent after nothing.
import { UserError } from "../core/errors.ts";
import type { Comment } from "../core/requests.ts";
import { count, oneLine, some } from "../core/text.ts";
import type { RunView } from "../core/views/types.ts";
import type { Project } from "./api.ts";

/** Ties a comment to the first of `paths` that its task, or else the run, has changed. */
export async function placeComment(
  project: Project,
  { run }: RunView,
  comment: Comment & { line: number },
  paths: string[],
): Promise<Comment> {
  const { task, line } = comment;
  const versions = (await project.diff(run, { task })).files.flatMap(({ after }) => after ?? []);
  const version = paths.flatMap((path) => versions.filter((each) => each.path === path))[0];
  if (!version) {
    const whose = task === undefined ? `Run ${run} has landed` : `Task ${task} has made`;
    const name = paths.at(-1)?.split("/").at(-1);
    const alike = versions.filter(({ path }) => path.split("/").at(-1) === name);
    const changed = some((alike.length > 0 ? alike : versions).map(({ path }) => path)) || "nothing";
    throw new UserError(`${whose} no change to ${oneLine(paths.at(-1) ?? "")}. It changed ${changed}.`);
  }
  const lines = new TextDecoder()
    .decode(await project.readFile(version))
    .replace(/\n$/, "")
    .split("\n").length;
  if (line < 1 || line > lines)
    throw new UserError(`${version.path} has ${count(lines, "line")}, and no line ${line}.`);
  return { ...comment, file: version.path, commit: version.commit };
}
