import { resolve } from "node:path";
import * as z from "zod";
import type { RunOptions } from "../../core/settings.ts";
import { independent, plan, tag, text } from "./fields.ts";
import { type Tool, toDrive, tool } from "./tool.ts";

const newRun = {
  agent: text(
    "The name of a built-in or configured agent. Leave it out unless the person named one.",
  ).optional(),
  jobs: z.int().min(1).describe("Tasks at once.").optional(),
  base: text("The branch to build on. The current one by default.").optional(),
};

function optionsOf<Given extends RunOptions>(defaults: RunOptions, given: Given): Given {
  return { ...defaults, ...(given.agent && { agentCommand: undefined }), ...given, yes: false };
}

export const STARTING: Tool[] = [
  tool(
    {
      name: "start",
      title: "Start from a request",
      description:
        "Starts a Stepwell run from a goal or a PRD: requirements, questions, a plan, then verified commits on a branch of its own. No file is edited until the person approves the plan. Follow it with status.",
      input: {
        request: text("What the person wants, in their own words, or the absolute path of a PRD."),
        quick: z
          .boolean()
          .describe("The request is one small task: no questions and no planning.")
          .optional(),
        research: z.boolean().describe("By default, only a new project or stack is researched.").optional(),
        ...newRun,
      },
    },
    async (project, { request, ...given }, defaults) =>
      toDrive(project, await project.start(request, optionsOf(defaults, given))),
  ),
  tool(
    {
      name: "run",
      title: "Run a plan",
      description:
        "Starts a Stepwell run of an existing plan or checklist. It waits at a gate until the person approves the plan and its commands.",
      input: {
        plan,
        independent,
        tag,
        optimize: z
          .boolean()
          .describe("The planner first adds files, checks and true dependencies.")
          .optional(),
        ...newRun,
      },
    },
    async (project, { plan, ...given }, defaults) =>
      toDrive(project, await project.create(resolve(project.folder, plan), optionsOf(defaults, given))),
  ),
];
