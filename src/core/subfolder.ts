// A project may be a subfolder of its repository. Its plan, settings and commands then name paths from
// there, while git names them from the top.

type Located = { subfolder?: string };

export function fromTop({ subfolder }: Located, path: string): string {
  if (!subfolder) return path;
  const above = subfolder.split("/");
  const parts = path.split("/");
  for (; parts[0] === ".." && above.length > 0; parts.shift()) above.pop();
  return [...above, ...parts].join("/");
}

/** A path outside the project begins with `../`. */
export function fromProject({ subfolder }: Located, path: string): string {
  if (!subfolder) return path;
  const above = subfolder.split("/");
  const parts = path.split("/");
  for (; parts.length > 1 && parts[0] === above[0]; parts.shift()) above.shift();
  return [...above.map(() => ".."), ...parts].join("/");
}
