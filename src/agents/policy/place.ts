import fs from "node:fs";
import path from "node:path";
import type { Anchor } from "../../core/anchor.ts";
import { isWorkFile, resolveLinks, withinSlot } from "./confinement.ts";

/** Go ahead, ask a person, or refuse for this reason. */
export type Verdict = "allow" | "ask" | { refuse: string };

/** The strictest, with none counting as `allow`. */
export function strictest(verdicts: Verdict[]): Verdict {
  return verdicts.find((each) => typeof each === "object") ?? (verdicts.includes("ask") ? "ask" : "allow");
}

/** A slot, and what one role may read and write from it. */
export class Place {
  /** With its links resolved. */
  readonly slot: string;
  /** More than `slot` where the project is a subfolder of its repository. */
  readonly #readable: string;
  readonly #role: Anchor["role"];
  /** The files outside the slot that the prompt names. */
  readonly #given: (string | undefined)[];

  constructor(folder: string, anchor: Anchor, checkout = folder) {
    this.slot = fs.realpathSync.native(folder);
    this.#readable = fs.realpathSync.native(checkout);
    this.#role = anchor.role;
    const named = [
      ...anchor.artifacts,
      "diff" in anchor && anchor.diff.path,
      "prd" in anchor && anchor.prd?.path,
    ];
    this.#given = named.flatMap((file) => (file ? resolveLinks(this.slot, file) : []));
  }

  /** Whether this role may change anything. */
  get writing(): Verdict {
    return this.#role === "implementer"
      ? "allow"
      : { refuse: `The ${this.#role} changes no files. Say in your result what should change.` };
  }

  holds(file: string, from = this.slot): boolean {
    return this.#ways(file, from).every((way) => isWorkFile(this.slot, way));
  }

  reading(file: string, from = this.slot): Verdict {
    const readable = (way: string | undefined): boolean =>
      isWorkFile(this.#readable, way) || (way !== undefined && this.#given.includes(way));
    return this.#ways(file, from).every(readable) ? "allow" : "ask";
  }

  editing(file: string, from = this.slot): Verdict {
    // Deleting or replacing a link changes the folder that holds it, wherever it leads.
    const housed = resolveLinks(from, file) === this.slot || this.holds(path.dirname(file), from);
    if (housed && this.holds(file, from)) return this.writing;
    return {
      refuse: `${file} is outside your working folder, or in .git. Write only to the project's files in that folder, temporary files included.`,
    };
  }

  /** The same from every slot. */
  nameOf(file: string): string {
    const resolved = resolveLinks(this.slot, file);
    const relative = withinSlot(this.slot, resolved);
    if (isInHome(file)) return file;
    return relative === undefined ? (resolved ?? file) : relative.replaceAll(path.sep, "/") || ".";
  }

  /** One tool follows links before `..` and another after, and some expand `~`. */
  #ways(file: string, from: string): (string | undefined)[] {
    return isInHome(file)
      ? [undefined]
      : [file, path.resolve(from, file)].map((way) => resolveLinks(from, way));
  }
}

function isInHome(file: string): boolean {
  return /^~([\\/]|$)/.test(file);
}
