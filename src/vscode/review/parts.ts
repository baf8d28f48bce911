// The parts of a row's id that say what to show.

export function logOf(part: string | undefined): string | undefined {
  return /^log (.+)$/.exec(part ?? "")?.[1];
}

export function numberOf(kind: "phase" | "finding", part: string | undefined): number | undefined {
  return part?.startsWith(`${kind} `) ? Number(part.slice(kind.length)) : undefined;
}
