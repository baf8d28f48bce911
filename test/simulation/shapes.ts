// Plans of any size, in the shapes that strain a scheduler in different ways.
import { newTask, type Plan, type Task } from "../../src/core/plan.ts";
import { planOf } from "./fixtures.ts";

function shaped(fields: (number: number) => Partial<Task>): (size: number) => Plan {
  const task = (number: number): Task =>
    newTask({
      ...{ id: `t${number}`, title: `Write part ${number}`, phase: 1 },
      ...{ spec: "Write the file, with a line in it.", files: [`parts/${number}.txt`] },
      ...fields(number),
    });
  return (size) => planOf(Array.from({ length: size }, (_, index) => task(index + 1)));
}

export const SHAPES = {
  chain: shaped((number) => ({ requires: number > 1 ? [{ id: `t${number - 1}`, gate: "checkpoint" }] : [] })),
  wide: shaped(() => ({})),
  phases: shaped((number) => ({ phase: Math.ceil(number / 5) })),
  /** Every task declares the same file, so all are ready and only one may start. */
  "one file": shaped(() => ({ files: ["parts/all.txt"] })),
};
