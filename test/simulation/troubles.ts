import type { Random } from "./random.ts";

const TROUBLES = [
  ...["outage", "no-result", "gives-up", "blocked", "already-done", "nothing", "output-gate", "hook"],
  ...["strays", "raises", "contract", "tampers", "drops-tests", "manifest", "conflict", "duplicate"],
  ...["bug", "clash", "unmended", "flaky", "machine", "red-base", "critical", "drift"],
  ...["stall", "permission", "workspace", "checked-out", "forgets", "long"],
] as const;

export type Trouble = (typeof TROUBLES)[number];

/** Troubles that reach the deeper rules only together. */
const THEMES: Trouble[][] = [
  ["critical", "contract"],
  ["manifest", "machine", "stall"],
  ["bug", "clash"],
  ["critical", "contract", "already-done", "raises", "no-result"],
  ["critical", "drift", "bug", "unmended"],
  ["nothing", "bug", "gives-up", "tampers"],
  ["conflict", "clash", "duplicate", "bug"],
  ["tampers", "drops-tests", "raises", "clash"],
  ["red-base", "machine", "bug", "manifest", "workspace"],
  ["forgets", "critical", "no-result", "outage"],
];

/** Each of these sends work round a loop. */
const LOOPS: Trouble[] = [
  "outage",
  "no-result",
  "blocked",
  "nothing",
  "hook",
  "conflict",
  "bug",
  "critical",
  "drift",
  "gives-up",
  "unmended",
];

/**
 * How often each thing goes wrong in one run. Most never do and a few always do: an even mix
 * would seldom climb a ladder to its top.
 */
export class Troubles {
  /** From now on, nothing goes wrong. */
  over = false;
  private readonly rates: Map<Trouble, number>;

  constructor(private readonly random: Random) {
    const active = random.some(TROUBLES, random.pick([0.03, 0.15, 0.5]));
    this.rates = new Map(active.map((name) => [name, random.pick([0.05, 0.05, 0.05, 0.2, 0.2, 0.5, 1])]));
    if (random.chance(0.7))
      for (const name of random.pick(THEMES)) this.rates.set(name, random.pick([0.2, 0.4, 0.7]));
  }

  /** From now on one thing goes wrong, every time, so that only a bound can end its loop. */
  narrow(): void {
    this.rates.clear();
    this.rates.set(this.random.pick(LOOPS), Number.POSITIVE_INFINITY);
  }

  strike(trouble: Trouble, scale = 1): boolean {
    return !this.over && this.random.chance((this.rates.get(trouble) ?? 0) * scale);
  }
}
