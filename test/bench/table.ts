// Figures, as Markdown tables.
export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const millis = (ms: number): string => `${ms.toFixed(0)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;
export const figure = (count: number): string => count.toLocaleString("en");
export const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

export function heading(...names: string[]): void {
  console.log();
  row(...names);
  row(...names.map(() => "---"));
}

export function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[values.length >> 1] as number;
}

/** Takes the measurements in turns, so that a change in the machine's load falls on all of them. */
export async function medians(rounds: number, measures: (() => Promise<number>)[]): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, measure] of measures.entries()) samples[index]?.push(await measure());
  return samples.map(median);
}
