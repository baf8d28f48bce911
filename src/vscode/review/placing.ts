// Puts each note on its line in the files that are open.
import * as vscode from "vscode";
import type { Project } from "../../engine/api.ts";
import { versionsInTabs, versionUri } from "../versions.ts";
import type { Workspace } from "../workspace.ts";
import { type Draft, homesOf, type Note, noteOfDraft, notesOf, type Shown } from "./notes.ts";
import { findQuote } from "./quotes.ts";

export interface Placed {
  root: string;
  run: string;
  note: Note;
  uri: vscode.Uri;
  line: number;
  /** Its own line is not there as it was, so this is the nearest. */
  changed: boolean;
}

type Followed = Pick<Placed, "line" | "changed">;

export class Placer {
  /** Commits never change, so neither does the way of a line between two. */
  private readonly followed = new Map<string, Followed>();

  constructor(private readonly workspace: Workspace) {}

  async place(drafts: Draft[]): Promise<Placed[]> {
    const documents = new Map(vscode.workspace.textDocuments.map((each) => [each.uri.toString(), each]));
    const shown = versionsInTabs();
    const placed: Placed[] = [];
    for (const { target, view } of this.workspace.runs) {
      const ofRun = ({ root, run }: Shown | Draft): boolean => root === target.root && run === target.run;
      const open = shown.filter(ofRun);
      const notes = [
        ...(open.length > 0 ? notesOf(view) : []),
        ...drafts.filter(ofRun).map((draft) => noteOfDraft(draft, view)),
      ];
      const homes = notes.flatMap((note) =>
        typeof note.draft?.on === "string" ? [] : homesOf(note, open).map((home) => ({ note, home })),
      );
      await this.follow(this.workspace.project(target), homes);
      for (const { note, home } of homes) {
        const uri = versionUri(home);
        const { line = note.line ?? 1, changed = false } = this.followed.get(wayOf(note, home)) ?? {};
        const last = documents.get(uri.toString())?.lineCount ?? line;
        placed.push({ ...target, note, uri, line: Math.min(line, last), changed: changed || line > last });
      }
      for (const note of notes) {
        if (typeof note.draft?.on !== "string") continue;
        const uri = vscode.Uri.file(note.draft.on);
        placed.push({ ...target, note, uri, ...inPlan(note.draft, documents.get(uri.toString())) });
      }
    }
    return placed;
  }

  /** One git call for each pair of versions. */
  private async follow(project: Project, homes: { note: Note; home: Shown }[]): Promise<void> {
    const pairs = new Map<string, typeof homes>();
    for (const each of homes) {
      const { note, home } = each;
      if (!note.line || note.commit === home.commit || this.followed.has(wayOf(note, home))) continue;
      const pair = `${note.commit} ${home.commit} ${home.path}`;
      pairs.set(pair, [...(pairs.get(pair) ?? []), each]);
    }
    for (const group of pairs.values()) {
      const { note, home } = group[0] as (typeof homes)[number];
      const lines = group.map((each) => each.note.line as number);
      const found = await project.followLines({ commit: note.commit, path: home.path }, home, lines);
      for (const [index, each] of group.entries())
        this.followed.set(wayOf(each.note, home), found[index] as Followed);
    }
  }
}

function wayOf({ commit, line }: Note, home: Shown): string {
  return `${commit} ${home.commit} ${line} ${home.path}`;
}

function inPlan(draft: Draft, document: vscode.TextDocument | undefined): Followed {
  if (!document) return { line: draft.line, changed: false };
  const line = findQuote(document.getText().split(/\r?\n/), draft);
  return { line: line ?? Math.min(draft.line, document.lineCount), changed: line === undefined };
}
