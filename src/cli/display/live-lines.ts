const [ERASE_RIGHT, ERASE_DOWN] = ["\u001b[K", "\u001b[J"];

/**
 * Lines at the foot of the terminal that are redrawn in place. The cursor rests on the first, so erasing them
 * needs no count of rows, which a window that was narrowed meanwhile would have made wrong.
 */
export class LiveLines {
  private shown = "";

  /** Each line must fit the window's width. */
  draw(lines: readonly string[]): void {
    const text = lines.join(`${ERASE_RIGHT}\n`);
    if (text === this.shown) return;
    this.shown = text;
    const up = lines.length > 1 ? `\u001b[${lines.length - 1}A` : "";
    process.stdout.write(`\r${text}${ERASE_DOWN}${up}\r`);
  }

  erase(): void {
    this.draw([]);
  }
}
