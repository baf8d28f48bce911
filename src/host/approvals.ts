// What a person has approved in one repository. It is in their data directory, where no repository can ship it.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { readJson } from "./files.ts";

/** `allowed`: agents' actions. `commands`: set-up, checks and agents' programs, by their text. */
type Kind = "allowed" | "commands";

export class Approvals {
  constructor(private readonly file: string) {}

  list(kind: Kind): string[] {
    const listed = readJson<Record<Kind, unknown>>(this.file)?.[kind];
    return Array.isArray(listed) ? listed : [];
  }

  add(kind: Kind, texts: string[]): void {
    const known = this.list(kind);
    if (texts.every((text) => known.includes(text))) return;
    mkdirSync(dirname(this.file), { recursive: true });
    const all = { ...readJson<object>(this.file), [kind]: [...new Set([...known, ...texts])] };
    writeFileAtomic.sync(this.file, JSON.stringify(all, null, 2));
  }
}
