import { expect, test } from "vitest";
import { implementerAnchor } from "../../src/core/anchors.ts";
import { settingsWith } from "./fixtures.ts";
import { SHAPES } from "./shapes.ts";
import { smoothly } from "./smooth.ts";
import { World } from "./world.ts";

test("the anchor for the last task of a 500-task chain is at most twice the size of the first", () => {
  const sizes: number[] = [];
  const perform = smoothly({ task: () => 1, check: 1, review: 1 });
  const { state } = new World(SHAPES.chain(500), settingsWith({}, ["test"]), (step, state, now) => {
    if (step.kind === "implement") sizes.push(JSON.stringify(implementerAnchor(state, step, [], [])).length);
    return perform(step, state, now);
  }).run();

  expect(state.ended?.outcome).toBe("completed");
  expect(sizes).toHaveLength(500);
  expect(sizes.at(-1)).toBeLessThanOrEqual(2 * (sizes[0] as number));
});
