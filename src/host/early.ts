/** For work begun before it is needed. Its failure shows where it is awaited, after that of all that comes first. */
export function early<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {});
  return work;
}
