/** Runs an action as soon as it is asked for, but no sooner than a given gap after its last run. */
export class Pacer {
  private last = -Infinity;
  private next?: { due: number; timer: NodeJS.Timeout };

  constructor(private readonly action: () => void) {}

  /** Requests that wait together share one run, at the time of the most pressing. */
  request(gapMs: number): void {
    const now = performance.now();
    const due = Math.max(now, this.last + gapMs);
    if (this.next && this.next.due <= due) return;
    clearTimeout(this.next?.timer);
    const run = (): void => {
      this.next = undefined;
      this.action();
      this.last = performance.now();
    };
    this.next = { due, timer: setTimeout(run, due - now) };
  }

  dispose(): void {
    clearTimeout(this.next?.timer);
    this.next = undefined;
  }
}
