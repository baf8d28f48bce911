import { expect, test } from "vitest";
import { settingsWith } from "./fixtures.ts";
import { SHAPES } from "./shapes.ts";
import { World } from "./world.ts";

function shownAtApproval(plan, settings, fields?): string {
  const { state } = new World(plan, { ...settings, preapproved: false }, undefined, fields);
  return [...state.gates.values()][0].detail;
}

test("approval shows the checks of tasks that were not selected, since a retry would run them", () => {
  const plan = SHAPES.wide(2);
  plan.tasks[1].verify = ["its own check"];

  expect(shownAtApproval(plan, settingsWith({ only: ["t1"] }))).toContain("its own check");
});

test("approval folds repeated warnings, hides none of another kind, and ends with what will run", () => {
  const planRisks = [
    ...Array.from({ length: 20 }, (_, index) => `Phase ${index + 1} is large.`),
    "It drops a table.",
  ];
  const shown = shownAtApproval(SHAPES.wide(1), settingsWith({}, ["test"]), { planRisks });

  expect(
    shown
      .slice(shown.indexOf("Risks:"))
      .split("\n")
      .map((line) => line.trim()),
  ).toEqual([
    ...["Risks:", "Phase 1 is large.", "Phase 2 is large.", "Phase 3 is large.", "and 17 more like these"],
    ...["It drops a table.", "Commands:", "check: test", "Agents, up to 4 at once:", "agent"],
  ]);
});
