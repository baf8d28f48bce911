import { Writable } from "node:stream";

/** The terminal as a prompt sees it, when lines that the prompt knows nothing of are drawn below it. */
export class PromptOutput extends Writable {
  readonly isTTY = true;
  private readonly resized = (): void => void this.emit("resize");

  constructor(private readonly below: { rows(): number; erase(): void }) {
    super();
    process.stdout.on("resize", this.resized);
  }

  get columns(): number {
    return process.stdout.columns;
  }

  get rows(): number {
    return process.stdout.rows - this.below.rows();
  }

  /** Erasing puts the cursor back where the prompt left it. */
  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    this.below.erase();
    process.stdout.write(chunk);
    done();
  }

  override _destroy(_: Error | null, done: () => void): void {
    process.stdout.off("resize", this.resized);
    done();
  }
}
