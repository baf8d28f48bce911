import fs from "node:fs";
import path from "node:path";
import type { Anchor } from "../core/anchor.ts";
import { isWorkFile, resolveLinks, withinSlot } from "./confinement.ts";
import { isPlainCommand } from "./plain-commands.ts";

/** What an agent asks to do, in terms that belong to no back end. */
export type Action =
  | { kind: "read" | "edit"; paths: string[] }
  | { kind: "run"; command: string; folder?: string }
  | { kind: "submit" }
  | { kind: "other"; description: string };

export type Ruling = { allowed: true } | { allowed: false; question: string };

export interface Scope {
  folder: string;
  anchor: Anchor;
  approvedCommands: string[];
}

/** Lets through what stays in the slot or was approved. For the rest it words the question to a person. */
export function judgeAction(action: Action, { folder, anchor, approvedCommands }: Scope): Ruling {
  const slot = fs.realpathSync.native(folder);
  const given = [...anchor.artifacts, ...(anchor.role === "reviewer" ? [anchor.diff.path] : [])];
  const readable = given.map((file) => resolveLinks(slot, file));
  const mayRead = (file: string | undefined): boolean =>
    isWorkFile(slot, file) || (file !== undefined && readable.includes(file));
  const nameOf = (file: string): string => {
    const resolved = resolveLinks(slot, file);
    const relative = withinSlot(slot, resolved);
    return relative === undefined ? (resolved ?? file) : relative.replaceAll(path.sep, "/") || ".";
  };
  const ask = (question: string): Ruling => ({ allowed: false, question: stable(question, [folder, slot]) });

  switch (action.kind) {
    case "submit":
      return { allowed: true };
    case "other":
      return ask(action.description);
    case "read":
    case "edit": {
      const may = action.kind === "read" ? mayRead : (file: string | undefined) => isWorkFile(slot, file);
      // One tool follows links before `..` and another after, and some expand `~`.
      const stays = (file: string): boolean =>
        !/^~([\\/]|$)/.test(file) &&
        [file, path.resolve(slot, file)].every((way) => may(resolveLinks(slot, way)));
      const beyond = action.paths.filter((file) => !stays(file));
      if (beyond.length === 0) return { allowed: true };
      return ask(
        `${action.kind === "read" ? "Read" : "Edit"} ${[...new Set(beyond.map(nameOf))].join(", ")}`,
      );
    }
    case "run": {
      const from = resolveLinks(slot, action.folder ?? ".");
      const bounds = { slot, approved: approvedCommands, mayRead };
      if (from && isWorkFile(slot, from) && isPlainCommand(action.command, from, bounds)) {
        return { allowed: true };
      }
      return ask(
        `Run ${action.command.trim()}${from === slot ? "" : ` (in ${nameOf(action.folder ?? ".")})`}`,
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
    const literal = slot.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    text = text.replace(new RegExp(`(?<![\\w./-])${literal}(?![\\w.-])`, "g"), ".");
  }
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (mark) =>
    mark === "\n" ? " ⏎ " : `\\u{${mark.codePointAt(0)?.toString(16)}}`,
  );
}
