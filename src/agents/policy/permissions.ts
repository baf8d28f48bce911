import type { Anchor } from "../../core/anchor.ts";
import { literalPattern } from "../../core/text.ts";
import { judgeCommand } from "./commands.ts";
import { Place, strictest, type Verdict } from "./place.ts";

/** What an agent asks to do, in terms that belong to no back end. */
export type Action =
  | { kind: "read" | "edit"; paths: string[] }
  | { kind: "run"; command: string; folder?: string }
  | { kind: "submit" }
  | { kind: "other"; description: string };

export interface Ruling {
  verdict: Verdict;
  /** The action, as a person is asked about it. */
  question: string;
}

export interface Scope {
  folder: string;
  checkout?: string;
  anchor: Anchor;
  approvedCommands: string[];
}

/** The one policy, for every back end that asks. */
export function judgeAction(action: Action, { folder, checkout, anchor, approvedCommands }: Scope): Ruling {
  const place = new Place(folder, anchor, checkout);
  const ruling = (verdict: Verdict, question: string): Ruling => ({
    verdict,
    question: stable(question, [folder, place.slot]),
  });

  switch (action.kind) {
    case "submit":
      return ruling("allow", "Submit the result");
    case "other":
      return ruling("ask", action.description);
    case "read":
    case "edit": {
      const reads = action.kind === "read";
      const judge = (file: string): Verdict => (reads ? place.reading(file) : place.editing(file));
      const beyond = action.paths.filter((file) => judge(file) !== "allow");
      const names = new Set(beyond.map((file) => place.nameOf(file)));
      return ruling(strictest(beyond.map(judge)), `${reads ? "Read" : "Edit"} ${[...names].join(", ")}`);
    }
    case "run": {
      const from = place.nameOf(action.folder ?? ".");
      return ruling(
        judgeCommand(action.command, action.folder ?? ".", place, approvedCommands),
        `Run ${action.command.trim()}${from === "." ? "" : ` (in ${from})`}`,
      );
    }
  }
}

/**
 * One line, the same from every slot. Nothing is cut or dropped, because an answer is remembered by
 * this text: two different requests must not read alike.
 */
function stable(question: string, slotPaths: string[]): string {
  let text = question;
  for (const slot of slotPaths.toSorted((a, b) => b.length - a.length)) {
    text = text.replace(new RegExp(`(?<![\\w./-])${literalPattern(slot)}(?![\\w.-])`, "g"), ".");
  }
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (mark) =>
    mark === "\n" ? " ⏎ " : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}
