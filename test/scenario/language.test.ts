import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { analyses, question, started } from "../support/intake.ts";
import { NO_BAD_FILE, says, writes } from "../support/scenario.ts";

const GOAL = "给 app.js 做一个记事本";
const PLAN = `---
stepwell: 1
---
# 记事本

## Phase 1: 基础功能

### 1.1 列出笔记
- covers: R1
- verify: \`test -e list.js\`

### 1.2 导出笔记
`;

test("a Chinese goal gives Chinese gates, plan files and report", async () => {
  const requirements = [{ text: "能列出笔记", priority: "must" }];
  const run = await started(
    {
      check: NO_BAD_FILE,
      analyst: [
        analyses([question("保存失败时怎么办？", { options: ["Retry", "Cancel"], recommended: "Retry" })], {
          requirements,
        }),
        analyses([], { requirements }),
      ],
      planner: says({ plan: PLAN }),
      does: { 1.1: writes("list.js"), 1.2: writes("bad") },
    },
    GOAL,
  );
  const labels = (): string[] => run.gate.options.map(({ label }) => label);
  expect([run.gate.question, run.gate.detail]).toEqual(["以下需求是否正确？", "R1（必须）：能列出笔记"]);
  await run.answer("confirm");
  expect(labels()).toEqual(["Retry", "Cancel", "其他", "其余都按推荐来"]);

  await run.answer("1");
  expect(run.gate.question).toContain("是否执行“记事本”？共 2 个任务");
  const [plan] = run.gate.files;
  expect(readFileSync(plan, "utf8")).toContain("## 需求\n- R1 (must): 能列出笔记");
  expect(readFileSync(join(dirname(plan), "phases/01-基础功能.md"), "utf8")).toContain("## 阶段 1：基础功能");

  await run.answer("approve");
  expect([run.gate.kind, labels()[0]]).toEqual(["task-failed", "重试"]);
  expect(run.gate.question).toMatch(/^任务 1\.2（导出笔记）经过 \d 次尝试仍然失败。/);

  expect((await run.answer("skip")).mode).toBe("completed");
  const report = await run.report();
  expect(report).toContain("**已完成**：共 2 个任务，已验收 1 个，跳过 1 个。");
  expect(report).toContain("## 尚未证实的内容");
});

test("a goal that is given later sets the language", async () => {
  const run = await started({}, "");
  expect(run.gate.question).toBe("What do you want to do?");
  expect((await run.answer("answer", GOAL)).gate.question).toBe("以下需求是否正确？");
});
