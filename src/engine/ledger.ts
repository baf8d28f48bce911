import { stat } from "node:fs/promises";
import type { Decided, Input } from "../core/decide.ts";
import { UserError } from "../core/errors.ts";
import type { Event } from "../core/events.ts";
import { evolve, initialState } from "../core/evolve.ts";
import type { State } from "../core/state.ts";
import { entriesOf } from "../core/views/history.ts";
import type { Entry } from "../core/views/types.ts";
import { followJournal, type Journal, openJournal } from "../host/journal.ts";
import type { JournalRecord } from "../host/journal-record.ts";
import { oneAtATime } from "../host/one-at-a-time.ts";
import type { RunFolder } from "../host/run-folder.ts";
import { relocate } from "./relocate.ts";

export function fold(state: State | undefined, { at, events }: JournalRecord<Event>): State {
  let folded = state;
  for (const event of events) {
    if (event.type === "run-created") folded = initialState(event, at);
    else if (folded) evolve(folded, event, at);
  }
  if (!folded)
    throw new UserError(
      "A journal does not begin with the creation of its run. Restore it from a backup, or remove its folder.",
    );
  return folded;
}

/** One run's journal and the state it folds to. Reads and turns take their turn, so nothing unsynced is ever seen. */
export class Ledger {
  private state?: State;
  private end = 0;
  /** A repair puts another file in the journal's place. */
  private file?: bigint;
  private writer?: Journal<Event>;
  private readonly inTurn = oneAtATime();

  constructor(
    readonly folder: RunFolder,
    private readonly announce: (entries: Entry[]) => void,
  ) {}

  /** `look` gets the state as of the journal's last whole record. */
  read<Result>(look: (state: State) => Result): Promise<Result> {
    return this.inTurn(async () => look(await this.catchUp()));
  }

  /** `past`, on a first reading, gets all the history. */
  private async catchUp(past?: Entry[]): Promise<State> {
    if (this.state && this.writer) return this.state;
    const { ino, size } = await stat(this.folder.journal, { bigint: true });
    if (ino !== this.file || size < this.end) this.forget();
    this.file = ino;
    if (this.state && Number(size) === this.end) return this.state;
    const following = this.state !== undefined;
    const [from, entries]: [number, Entry[]] = [this.end, past ?? []];
    try {
      this.end = await followJournal<Event>(this.folder.journal, from, (record) => {
        this.state = fold(this.state, record);
        if (following || past)
          for (const entry of entriesOf(this.state, record.events, record.at)) entries.push(entry);
      });
    } catch (error) {
      this.forget();
      if (!following) throw error;
      // A record whose sync failed is cut off again, and may have been read here in between.
      return this.catchUp();
    }
    if (this.state) relocate(this.state, this.folder);
    if (following && this.end > from) this.announce(entries);
    return this.state ?? fold(undefined, { at: 0, events: [] });
  }

  /** Only for the holder of the run's lock. `after` runs once the events are on disk, before any other turn. */
  record(input: Input, after?: (state: State, events: Event[]) => void): Promise<Decided> {
    return this.inTurn(async () => {
      const { decide } = await import("../core/decide.ts");
      const state = await this.catchUp();
      this.writer ??= await openJournal<Event>(this.folder.journal, this.end);
      const at = Date.now();
      let decided: Decided;
      try {
        decided = decide(state, input, at);
        if ("events" in decided && decided.events.length > 0)
          this.end = await this.writer.append(at, decided.events);
      } catch (error) {
        // The state may be ahead of the disk, so it is read again from there.
        this.forget();
        await this.stopWriting();
        throw error;
      }
      const events = "events" in decided ? decided.events : [];
      after?.(state, events);
      if (events.length > 0) this.announce(entriesOf(state, events, at));
      return decided;
    });
  }

  private forget(): void {
    this.state = undefined;
    this.end = 0;
  }

  private async stopWriting(): Promise<void> {
    const { writer } = this;
    this.writer = undefined;
    await writer?.close();
  }

  /** Before the lock is given up. */
  close(): Promise<void> {
    return this.inTurn(() => this.stopWriting());
  }

  /** History is not kept, so it takes a replay. The first replay gives the state too. */
  async history(): Promise<Entry[]> {
    const entries: Entry[] = [];
    const replayed = await this.inTurn(async () => !this.state && this.catchUp(entries));
    if (!replayed) await new Ledger(this.folder, () => {}).catchUp(entries);
    return entries;
  }
}
