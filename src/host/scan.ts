import { join } from "node:path";
import { isSource } from "../core/inspection/file-kinds.ts";
import type { Scan } from "../core/intake.ts";
import { fromProject } from "../core/subfolder.ts";
import { oneLine, printable } from "../core/text.ts";
import { Folder } from "./detect/folder.ts";
import { detect } from "./detect/index.ts";
import { detectStack, languageOf } from "./detect/stack.ts";
import type { Repository } from "./git/repository.ts";
import { lastSubjects, stashes, uncommittedStat, unmergedBranches } from "./git/work-in-progress.ts";

/** Installed packages and agents' settings, which say nothing about the project even where git does not ignore them. */
const FOREIGN = /(?:^|\/)(?:node_modules|\.?venv)\/|^\.(?:stepwell|claude|specify|kiro|husky)\//;

/** Looks at the user's checkout, and changes nothing. What is unavailable is left empty. */
export async function scanProject(
  { root, git }: Repository,
  subfolder?: string,
): Promise<Omit<Scan, "unfinished">> {
  const listed = (lines: Promise<string[]>): Promise<string[]> =>
    lines.then((found) => found.map((line) => oneLine(line))).catch(() => []);
  const files = (...args: string[]): Promise<string[]> =>
    git
      .fields(["ls-files", "-z", ...args, "--", subfolder ?? "."])
      .then((paths) => paths.map((path) => fromProject({ subfolder }, path)))
      .catch(() => []);
  const [tracked, untracked, detection, uncommitted, commits, branches, stashed] = await Promise.all([
    files("--deduplicate"),
    files("--others", "--exclude-standard", "--exclude=node_modules/"),
    detect(root, subfolder),
    uncommittedStat(git).catch(() => ""),
    listed(lastSubjects(git)),
    listed(unmergedBranches(git)),
    listed(stashes(git)),
  ]);
  const own = [...tracked, ...untracked].filter((file) => !FOREIGN.test(file));
  return {
    stack: await detectStack(new Folder(join(root, subfolder ?? "")), own),
    files: tracked.length,
    isNew: !own.some((file) => isSource(file) || languageOf(file)),
    conventions: detection.conventions,
    setup: detection.commands.setup,
    checks: detection.commands.checks.map(({ command }) => command),
    uncommitted: printable(uncommitted),
    commits,
    branches,
    stashes: stashed,
  };
}
