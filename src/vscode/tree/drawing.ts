import { isDeepStrictEqual } from "node:util";
import type { Look, Row } from "./look.ts";

/** A row as it is now, and what the editor has been told of it. */
interface Drawn {
  row: Row;
  look?: Look;
  tooltip?: string;
  children?: string[];
}

export interface Outdated {
  /** The topmost rows that differ, or undefined if the list of roots does. */
  ids: string[] | undefined;
  /** More differs than what agents are doing. */
  pressing: boolean;
}

/**
 * Remembers what the editor has asked for, to tell which of it is out of date. Nothing else is compared
 * or drawn again: a redraw closes the row's tooltip, and can swallow a click.
 */
export class Drawing {
  private readonly drawn = new Map<string, Drawn>();
  private rootIds?: string[];

  constructor(private readonly roots: () => Row[]) {}

  children(id?: string): string[] {
    if (id === undefined) {
      this.drawn.clear();
      this.rootIds = this.remember(this.roots());
      return this.rootIds;
    }
    const parent = this.drawn.get(id);
    if (!parent) return [];
    parent.children = this.remember(parent.row.children?.() ?? []);
    return parent.children;
  }

  /** The editor forgets a row's tooltip and children when it asks for this. */
  look(id: string): Look | undefined {
    const row = this.drawn.get(id)?.row;
    if (row) this.drawn.set(id, { row, look: row.look });
    return row?.look;
  }

  tooltip(id: string): string | undefined {
    const drawn = this.drawn.get(id);
    if (drawn) drawn.tooltip = drawn.row.tooltip();
    return drawn?.tooltip;
  }

  outdated(): Outdated {
    const ids: string[] = [];
    let pressing = false;
    /** Whether the list is the same. Its rows are brought up to date even below one that differs. */
    const compare = (told: string[], rows: Row[], covered: boolean): boolean => {
      const sameList = told.length === rows.length && rows.every((row, index) => row.id === told[index]);
      pressing ||= !sameList;
      for (const row of rows) {
        const drawn = this.drawn.get(row.id);
        if (!drawn) continue;
        drawn.row = row;
        const { look = row.look, tooltip, children } = drawn;
        const changed = !isDeepStrictEqual({ ...look, activity: "" }, { ...row.look, activity: "" });
        pressing ||= changed;
        const differs =
          changed ||
          look.activity !== row.look.activity ||
          (tooltip !== undefined && tooltip !== row.tooltip());
        const hidden = covered || !sameList;
        const sameChildren = !children || compare(children, row.children?.() ?? [], hidden || differs);
        if (!hidden && (differs || !sameChildren)) ids.push(row.id);
      }
      return sameList;
    };
    const sameRoots = !this.rootIds || compare(this.rootIds, this.roots(), false);
    return { ids: sameRoots ? ids : undefined, pressing };
  }

  private remember(rows: Row[]): string[] {
    for (const row of rows) this.drawn.set(row.id, { row });
    return rows.map((row) => row.id);
  }
}
