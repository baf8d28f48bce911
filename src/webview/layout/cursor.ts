/** Something that the keyboard can reach. Each row of them runs left to right, and none is empty. */
export interface Stop {
  id: string;
  x: number;
}

const PAGE_ROWS = 10;

/** Where a key leads. Undefined for a key that is not one of the cursor's. */
export function stopAfter(rows: Stop[][], from: string | undefined, key: string): string | undefined {
  const all = rows.flat();
  const index = all.findIndex(({ id }) => id === from);
  const here = all[index];
  if (!here) return undefined;
  const along = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: all.length - 1 }[key];
  if (along !== undefined) return (all[along] ?? here).id;
  const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS }[key];
  if (down === undefined) return undefined;
  const to = rows.findIndex((row) => row.includes(here)) + down;
  const row = rows[Math.max(0, Math.min(rows.length - 1, to))] as Stop[];
  if (row.includes(here)) return here.id;
  return row.reduce((best, stop) => (Math.abs(stop.x - here.x) < Math.abs(best.x - here.x) ? stop : best)).id;
}
