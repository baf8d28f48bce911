import fc from "fast-check";
import { expect, test } from "vitest";
import { Claims } from "../../src/core/claims.ts";
import { declaredOverlap } from "../../src/core/inspection/paths.ts";
import { ReadyQueue } from "../../src/core/ready-queue.ts";

const file = fc.constantFrom(
  ...["a.js", "./a.js", "src", "src/", "src/a.js", "src\\a.js", "src/b.ts", "src/deep/c.js", "srcs/a.js"],
  ...["src/*.js", "**/*.ts", "lib/", "lib/{a,b}.js", "lib/a.js", "."],
);

test("the queue gives the unit that comparing every pair of files would", () => {
  const unit = fc.record({ rank: fc.nat(3), files: fc.array(file, { maxLength: 2 }) });
  fc.assert(
    fc.property(
      fc.array(unit, { maxLength: 30, size: "max" }),
      fc.array(fc.nat(3), { size: "medium" }),
      (drawn, moves) => {
        const [queue, claims] = [new ReadyQueue(), new Claims()];
        const waiting = drawn.map(({ rank, files }, serial) => ({ rank, serial, tasks: [{ files }] }));
        for (const each of waiting) queue.add(each);
        waiting.sort((one, other) => other.rank - one.rank || one.serial - other.serial);
        const held = [];
        for (const move of moves) {
          const isFree = (own) => !held.flat().some((other) => declaredOverlap(own, other));
          const expected = waiting.find(({ tasks }) => tasks[0].files.every(isFree));
          expect(queue.firstFree(claims)).toBe(expected);
          expect(queue.first()).toBe(waiting[0]);
          if (!expected || move === 0) {
            claims.change(held.splice(move % Math.max(1, held.length), 1).flat(), -1);
            continue;
          }
          queue.delete(expected);
          waiting.splice(waiting.indexOf(expected), 1);
          held.push(expected.tasks[0].files);
          claims.change(expected.tasks[0].files, 1);
        }
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});
