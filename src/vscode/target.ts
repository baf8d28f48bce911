/** What a row, a document or a command is about. Plain data, so that it outlives any refresh or reload. */
export interface Target {
  /** The root of the project. */
  root: string;
  run: string;
  task?: string;
  gate?: string;
}

/**
 * `part` tells apart things of one run that are neither task nor gate: a phase, a caveat, a log.
 * `place` tells apart two rows of the tree that are about the same thing.
 */
export function idOf({ root, run, task, gate }: Target, part?: string, place?: string): string {
  return JSON.stringify({ root, run, task, gate, part, place });
}

export function parseId(id: string): Target & { part?: string } {
  return JSON.parse(id);
}
