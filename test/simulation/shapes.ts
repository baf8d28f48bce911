// Plans of any size, in the shapes that strain a scheduler in different ways.
import { newTask, type Plan, type Task } from "../../src/core/plan.ts";
import { planOf } from "./fixtures.ts";

function shaped(fields: (number: number, size: number) => Partial<Task>): (size: number) => Plan {
  const task = (number: number, size: number): Task =>
    newTask({
      ...{ id: `t${number}`, title: `Write part ${number}`, phase: 1 },
      ...{ spec: "Write the file, with a line in it.", files: [`parts/${number}.txt`] },
      ...fields(number, size),
    });
  return (size) => planOf(Array.from({ length: size }, (_, index) => task(index + 1, size)));
}

export const SHAPES = {
  chain: shaped((number) => ({ requires: number > 1 ? [{ id: `t${number - 1}`, gate: "checkpoint" }] : [] })),
  wide: shaped(() => ({})),
  phases: shaped((number) => ({ phase: Math.ceil(number / 5) })),
  /** Every task declares the same file, so all are ready and only one may start. */
  "one file": shaped(() => ({ files: ["parts/all.txt"] })),
  /** Every second task declares the folder that holds the others' files. */
  folder: shaped((number) => (number % 2 === 0 ? { files: ["parts/"] } : {})),
  /** The last task waits for the acceptance of all the others. */
  "fan-in": shaped((number, size) => ({
    requires: Array.from({ length: number === size ? size - 1 : 0 }, (_, index) => ({
      id: `t${index + 1}`,
      gate: "accepted",
    })),
  })),
};
