// Judges a command line part by part.
import path from "node:path";
import type { ParseEntry } from "shell-quote";
import { judgeBuildTool } from "./build-tools.ts";
import { resolveLinks } from "./confinement.ts";
import { judgeFileCommand } from "./file-commands.ts";
import { forbidden } from "./forbidden.ts";
import { type Place, strictest, type Verdict } from "./place.ts";
import { expand, type Part, readLine, textOf, UNKNOWN } from "./shell-line.ts";
import { refuseWritesOutside } from "./write-targets.ts";

const MOST_FOLDERS = 16;
/** No system starts a command that is much longer. */
export const LONGEST_COMMAND = 128 * 1024;
const ASSIGNMENT = /^\w+=/;
/** These change how a tool reports, and not what it runs. */
const HARMLESS_ASSIGNMENT =
  /^(CI|DEBUG|TZ|LANG|LC_ALL|NO_COLOR|FORCE_COLOR|NODE_ENV|RUST_BACKTRACE|RUST_LOG|GOOS|GOARCH|RAILS_ENV|MIX_ENV|CGO_ENABLED|PYTHONDONTWRITEBYTECODE|PYTHONUNBUFFERED)=/;
/** They run the command that follows their own options. */
const WRAPPER =
  /^(sudo|env|exec|nohup|command|xargs|nice|time|timeout|stdbuf|cross-env|if|elif|while|until|then|else|do|[!{])$/;
const WRAPPER_OPTION_WITH_VALUE = /^-[ugknIPs]$/;
export const SHELL = /^((\/usr)?\/bin\/)?(ba|z|da)?sh$/;

export function judgeCommand(command: string, folder: string, place: Place, approved: string[]): Verdict {
  if (command.length > LONGEST_COMMAND)
    return { refuse: "The command is too long. Put it in a file, and run that." };
  const start = resolveLinks(place.slot, folder);
  if (start === undefined) return "ask";
  const inSlot = place.holds(folder);
  if (inSlot && approved.some((each) => each.trim() === command.trim())) return "allow";
  const { parts, exact, chained } = readLine(command.trim());
  const approvedParts = new Set(approved.flatMap(independentParts));

  let folders = [start];
  const verdicts = parts.map((part): Verdict => {
    if (approvedParts.has(JSON.stringify(part))) return "allow";
    if (folders.length > MOST_FOLDERS) return "ask";
    const entered = new Set<string>();
    const each = folders.map((from) =>
      strictest([
        judgeRedirections(part, from, place),
        part.words[0] === "cd"
          ? enter(part.words, from, place, entered)
          : judgeWords(part.words, from, place, approved),
      ]),
    );
    // A `cd` in a pipe, or one that fails, leaves the folder as it was, so every folder so far is possible.
    if (entered.size > 0) folders = [...new Set([...(chained ? [] : folders), ...entered])];
    // `cd src; rm ../a` leaves the slot only if the `cd` fails, which is no ground for a refusal.
    return each.every((verdict) => typeof verdict === "object") ||
      each.every((verdict) => verdict === "allow")
      ? strictest(each)
      : "ask";
  });
  return strictest([...verdicts, exact && inSlot ? "allow" : "ask"]);
}

/** The parts of an approved `a && b` may also run one by one, as long as no part changes the folder. */
function independentParts(command: string): string[] {
  const { parts, exact } = readLine(command.trim());
  const dependent = !exact || /\||<</.test(command) || parts.some(({ words }) => words[0] === "cd");
  return dependent ? [] : parts.map((part) => JSON.stringify(part));
}

function enter([, target, ...rest]: ParseEntry[], from: string, place: Place, folders: Set<string>): Verdict {
  if (typeof target !== "string" || /^-|^$|[~{[]/.test(target) || rest.length > 0) return "ask";
  if (target.includes(UNKNOWN)) return "ask";
  // The shell takes `..` off the path as written, before it follows links.
  for (const written of [target, path.resolve(from, target)])
    folders.add(resolveLinks(from, written) ?? from);
  return place.holds(target, from) ? "allow" : "ask";
}

function judgeRedirections({ writes, reads }: Part, from: string, place: Place): Verdict {
  const judge = (entries: ParseEntry[], how: "editing" | "reading"): Verdict[] =>
    entries
      .flatMap((entry) => expand(entry, from))
      .map((file) => (file.includes(UNKNOWN) || file.startsWith("/dev/") ? "ask" : place[how](file, from)));
  return strictest([...judge(writes, "editing"), ...judge(reads, "reading")]);
}

function judgeWords(entries: ParseEntry[], from: string, place: Place, approved: string[]): Verdict {
  const written = entries.map(textOf);
  const [program, second = "", script = ""] = written;
  if (program === undefined) return "allow";
  const after = (count: number): Verdict => judgeWords(entries.slice(count), from, place, approved);
  if (HARMLESS_ASSIGNMENT.test(program) || (program === "time" && !second.startsWith("-"))) return after(1);
  if (/^PYTHONPATH=[\w./-]+$/.test(program) && place.holds(program.replace(ASSIGNMENT, ""), from))
    return after(1);
  if (written.length === 2 && program === "export" && HARMLESS_ASSIGNMENT.test(second)) return "allow";
  if (/^(set( -[eux]+)*( -[eux]*o pipefail)?|command -v [\w.-]+)$/.test(written.join(" ")) && second)
    return "allow";
  if (program === "env" && ASSIGNMENT.test(second)) return after(1);
  if (program === "timeout" && /^\d+[smh]?$/.test(second)) return after(2);
  if (ASSIGNMENT.test(program)) return strictest(["ask", after(1)]);
  if (WRAPPER.test(program)) {
    const wrapped = written.findIndex(
      (word, at) => at > 0 && !/^[-\d]/.test(word) && !WRAPPER_OPTION_WITH_VALUE.test(written[at - 1] ?? ""),
    );
    return wrapped < 0 ? "ask" : strictest(["ask", after(wrapped)]);
  }
  if (SHELL.test(program) && /^-l?c$/.test(second) && written.length === 3) {
    return judgeCommand(script, from, place, approved);
  }
  if (program === "eval" || (SHELL.test(program) && /^-\w*c$/.test(written.at(-2) ?? ""))) {
    const inner = program === "eval" ? written.slice(1).join(" ") : (written.at(-1) ?? "");
    return strictest(["ask", judgeCommand(inner, from, place, approved)]);
  }
  const bare = JSON.stringify({ words: entries, writes: [], reads: [] });
  if (approved.flatMap(independentParts).includes(bare)) return "allow";

  const reason = forbidden(written);
  if (reason) return { refuse: reason };
  const words = entries.slice(1).flatMap((entry) => expand(entry, from));
  const outside = refuseWritesOutside(program, words, from, place);
  if (outside) return outside;
  if ([program, ...words].some((word) => word.includes(UNKNOWN))) return "ask";
  return (
    judgeFileCommand(program, words, from, place) ?? judgeBuildTool(program, words, from, place) ?? "ask"
  );
}
