// What a person probably meant by a name that does not exist.
import { t } from "@vscode/l10n";
import leven from "leven";
import type { RunView } from "../core/views/types.ts";
import { type Context, currentProject } from "./context.ts";
import { cut } from "./render/layout.ts";

interface Named {
  id: string;
  /** A person may have typed this, or a part of it, for the id. */
  title?: string;
}

const MOST = 3;

/** Those that a slip of the hand, another case or the start of a word would turn into `written`. */
export function closest<Item extends Named>(written: string, known: readonly Item[]): Item[] {
  const typed = written.trim().toLowerCase();
  const distance = ({ id, title = "" }: Item): number => {
    const name = id.toLowerCase();
    const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
    if (bare(name) === bare(typed)) return 0;
    if (typed.length > 2 && (name.startsWith(typed) || title.toLowerCase().includes(typed))) return 0.5;
    return [...name].sort().join() === [...typed].sort().join() ? 1 : leven(typed, name);
  };
  const distances = known.map(distance);
  const least = distances.reduce(
    (one, other) => Math.min(one, other),
    typed.length > 5 ? 2 : typed.length > 1 ? 1 : 0,
  );
  const found = known.filter((_, index) => distances[index] === least);
  return found.length > MOST || known.some(({ id }) => id === written) ? [] : found;
}

function didYouMean(written: string, known: readonly Named[]): string | undefined {
  const names = closest(written, known).map(({ id, title }) => (title ? t`${id} (${cut(title, 50)})` : id));
  return names.length > 0 ? t`Did you mean ${names.join(t` or `)}?` : undefined;
}

/** What other tools call the same thing. */
const SYNONYMS = new Map(
  Object.entries({
    abort: "cancel",
    approve: "answer",
    continue: "resume",
    follow: "watch",
    ls: "list",
    merge: "deliver",
    new: "start",
    plan: "start",
    revert: "undo",
    show: "status",
    stop: "pause",
    tail: "log --follow",
    validate: "inspect",
    version: "--version",
  }),
);

export function suggestCommand(written: string, commands: string[]): string | undefined {
  const synonym = SYNONYMS.get(written) ?? (/\.(?:md|json)$/i.test(written) ? `run ${written}` : undefined);
  return synonym
    ? t`Did you mean ${synonym}?`
    : didYouMean(
        written,
        commands.map((id) => ({ id })),
      );
}

function suggestAnswer({ gates }: RunView, id: string, option: string): string | undefined {
  const gate = gates.find((each) => each.id === id.toLowerCase());
  if (gate)
    return didYouMean(
      option.toLowerCase(),
      gate.options.map((each) => ({ id: each.id, title: each.label })),
    );
  // Only a missing letter: an answer meant for a settled gate must not be pointed at another.
  return gates.some((each) => each.id === `g${id}`) ? t`Did you mean ${`g${id}`}?` : undefined;
}

/** For a command that was refused, given its operands by name. */
export async function suggestName(
  { run }: Context,
  { task, gate, option }: Partial<Record<string, string>>,
): Promise<string | undefined> {
  if ([run, task, gate].every((name) => name === undefined)) return undefined;
  const project = await currentProject();
  const view = await project.view(run).catch(() => undefined);
  if (!view)
    return didYouMean(
      run ?? "",
      (await project.list()).runs.map((each) => ({ id: each.run, title: each.title })),
    );
  if (task !== undefined) return didYouMean(task, view.tasks);
  return gate === undefined ? undefined : suggestAnswer(view, gate, option ?? "");
}
