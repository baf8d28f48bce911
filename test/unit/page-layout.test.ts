import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stopAfter } from "../../src/webview/layout/cursor.ts";
import { edgePath, layOutGraph, NODE } from "../../src/webview/layout/graph.ts";
import { layOutTimeline } from "../../src/webview/layout/timeline.ts";

const SEEDED = { seed: 11, numRuns: 100 };

function graphOf(afters, perPhase = Number.POSITIVE_INFINITY) {
  const tasks = afters.map((after, index) => ({
    ...{ id: `t${index}`, phase: 1 + Math.floor(index / perPhase), afterPhases: [] },
    after: [...new Set(after)].map((each) => `t${each}`),
  }));
  return { tasks, phases: [...new Set(tasks.map(({ phase }) => phase))].map((id) => ({ id, after: [] })) };
}

/** The corners of a path of straight lines, without its arrow's head. */
function corners(path) {
  let [x, y] = [0, 0];
  return [...path.matchAll(/([MHVv])([\d. -]+)/g)].map(([, move, numbers]) => {
    const [first, second] = numbers.split(" ").map(Number);
    [x, y] = { M: [first, second], H: [first, y], V: [x, first], v: [x, y + first] }[move];
    return { x, y };
  });
}

const touches = (node, from, to) =>
  Math.max(from.x, to.x) > node.x &&
  Math.min(from.x, to.x) < node.x + NODE.width &&
  Math.max(from.y, to.y) > node.y &&
  Math.min(from.y, to.y) < node.y + NODE.height;

describe("the graph", () => {
  const layouts = fc
    .tuple(
      fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 30, size: "max" }),
      fc.integer({ min: 1, max: 30 }),
      fc.integer({ min: 1, max: 6 }),
    )
    .map(([picks, perPhase, columns]) => {
      const afters = picks.map((each, index) => (index === 0 ? [] : each.map((pick) => pick % index)));
      return { count: picks.length, ...layOutGraph(graphOf(afters, perPhase), columns) };
    });

  test("has each task once, inside its phase and below what it requires, and none on another", () => {
    const holds = fc.property(layouts, ({ count, nodes, bands, width }) => {
      const all = bands.flatMap(({ rows }) => rows.flat());
      expect([all.length, nodes.size]).toEqual([count, count]);
      for (const node of all) {
        const band = bands.find(({ phase }) => phase === node.phase);
        const far = { x: node.x + NODE.width, y: node.y + NODE.height };
        expect(node.x > 0 && far.x < width && node.y > band.y && far.y < band.y + band.height).toBe(true);
        expect(node.after.filter((id) => nodes.get(id).y >= node.y)).toEqual([]);
        expect(all.filter((other) => touches(other, node, far))).toEqual([node]);
      }
    });
    fc.assert(holds, SEEDED);
  });

  test("has no edge that passes behind a task", () => {
    const holds = fc.property(layouts, ({ nodes }) => {
      const all = [...nodes.values()];
      for (const path of all.flatMap((to) => to.after.map((id) => edgePath(nodes.get(id), to)))) {
        // A curve stays within the box of its two ends.
        const points = path.includes("C") ? [corners(path)[0], corners(path).at(-1)] : corners(path);
        const hit = all.filter((node) =>
          points.slice(1).some((to, index) => touches(node, points[index], to)),
        );
        expect(hit).toEqual([]);
      }
    });
    fc.assert(holds, SEEDED);
  });

  test("takes a chain of 20,000, and wraps 1,000 independent tasks", () => {
    const rows = (afters) => layOutGraph(graphOf(afters), 5).bands[0].rows.length;
    expect(rows(Array.from({ length: 20_000 }, (_, index) => (index ? [index - 1] : [])))).toBe(20_000);
    expect(rows(Array.from({ length: 1000 }, () => []))).toBe(200);
  });

  test("loses no task to a cycle", () => {
    expect(layOutGraph(graphOf([[1], [0], [1], []]), 3).nodes.size).toBe(4);
  });
});

describe("the timeline", () => {
  const step = (id, since, until, fields = {}) => ({
    id,
    since,
    until,
    kind: "implement",
    tasks: [],
    ...fields,
  });

  test("has each step once, at its own time, and none on another", () => {
    const drawn = fc.record({
      since: fc.nat(10_000_000),
      ms: fc.nat(200_000),
      slot: fc.option(fc.nat(3), { nil: undefined }),
      kind: fc.constantFrom("implement", "land"),
    });
    const holds = fc.property(fc.array(drawn, { maxLength: 40, size: "max" }), (all) => {
      const steps = all.map(({ since, ms, ...fields }, index) =>
        step(`s${index}`, since, since + ms, fields),
      );
      const { lanes, timeAt } = layOutTimeline(steps, 0);
      const rows = lanes.flatMap((lane) => lane.rows);
      expect(
        rows
          .flat()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(steps.map(({ id }) => id).sort());
      for (const row of rows) {
        for (const [index, { x, width, step }] of row.entries()) {
          expect(x).toBeGreaterThanOrEqual(0);
          expect(x + width).toBeLessThanOrEqual((row[index + 1]?.x ?? 1) + 1e-9);
          expect(timeAt(x + 1e-12)).toBeCloseTo(step.since, 1);
        }
      }
    });
    fc.assert(holds, SEEDED);
  });

  test("draws a night at a gate short, and an open step up to now", () => {
    const night = 8 * 3_600_000;
    const steps = [step("a", 0, 60_000, { slot: 2 }), step("b", 60_000 + night, undefined, { kind: "land" })];
    const { lanes, pauses } = layOutTimeline(steps, 120_000 + night);
    expect(pauses).toMatchObject([{ ms: night }]);
    expect(lanes.map(({ name, rows }) => [name, rows[0][0].width.toFixed(2)])).toEqual([
      [2, "0.49"],
      ["checks", "0.49"],
    ]);
  });
});

test.each([
  ["a", "ArrowRight", "b"],
  ["b", "ArrowRight", "c"],
  ["a", "ArrowLeft", "a"],
  ["b", "ArrowDown", "d"],
  ["b", "ArrowUp", "b"],
  ["c", "PageUp", "a"],
  ["a", "End", "d"],
  ["a", "Tab", undefined],
])("from %s, the key %s leads to %s", (from, key, to) => {
  const row = (stops) => Object.entries(stops).map(([id, x]) => ({ id, x }));
  expect(stopAfter([row({ a: 0, b: 10 }), row({ c: 1, d: 8 })], from, key)).toBe(to);
});
