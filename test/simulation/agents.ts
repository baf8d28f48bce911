// What agents say and do, in every way that the engine can report it.
import type { Tampering } from "../../src/core/changes.ts";
import type { AgentEnding, Finding, ResultOf, Unavailable } from "../../src/core/results.ts";
import type { Role } from "../../src/core/settings.ts";
import { declaredFiles, type State, taskIds, type Unit, unitOf } from "../../src/core/state.ts";
import type { AgentOutcome, ImplementOutcome, Step } from "../../src/core/steps.ts";
import { done, inspected } from "./fixtures.ts";
import { SHARED_FILES } from "./plans.ts";
import type { Random } from "./random.ts";
import type { Change, Repository } from "./repository.ts";
import type { Troubles } from "./troubles.ts";

export class Agents {
  private latest?: Change;
  private outage?: Unavailable["reason"];

  constructor(
    private readonly random: Random,
    private readonly troubles: Troubles,
    private readonly repository: Repository,
  ) {}

  /** The result, unless the dispatch ends in some other way. */
  say<Of extends Role>(step: Step, now: number, result: ResultOf<Of>): AgentOutcome<Of> {
    const { random, troubles } = this;
    let ending: AgentEnding<Of> = { kind: "result", result };
    if (troubles.strike("outage")) {
      // An agent that is out stays out for the same reason.
      this.outage ??= random.pick(["rate-limit", "rate-limit", "outage", "outage", "login", "cannot-start"]);
      const until = random.pick([undefined, now - 1, now + 90_000, now + 400 * 86_400_000]);
      ending = { kind: "unavailable", reason: this.outage, until, message: "Come back later." };
    } else if (troubles.strike("no-result"))
      ending = { kind: random.pick(["invalid", "timeout", "overflow"]), message: "No result." };
    const usage = {
      dispatches: 1,
      minutes: 0,
      ...random.pick([{}, { cost: 0.25, tokens: 1000, requests: 3 }]),
    };
    return { ending, usage, log: step.id, discarded: troubles.strike("strays") ? ["notes.txt"] : undefined };
  }

  implement(step: Step<"implement">, state: State, now: number): ImplementOutcome {
    const { random, troubles, repository } = this;
    const unit = unitOf(state, step.units[0]);
    const merged = step.work && troubles.strike("conflict") ? repository.overlap(step.work, step.tip) : [];
    const conflicts = [...(step.work?.conflicts ?? []), ...merged];
    const unresolved = troubles.strike("conflict", 0.3) ? conflicts : [];
    const result = this.resultFor(unit, random.some(unresolved, 0.3));
    const { discarded: _, ...said } = step.agent
      ? this.say<"implementer">(step, now, result)
      : {
          ending: { kind: "result", result: done() } as const,
          usage: { dispatches: 0, minutes: 0 },
          log: step.id,
          discarded: [],
        };
    const finished = said.ending.kind === "result" && said.ending.result.outcome === "done";
    // Earlier edits are in the folder, so they seldom come to nothing.
    const idle =
      (finished ? troubles.strike("nothing") : random.chance(0.7)) && (!step.work || random.chance(0.2));
    if (idle)
      return {
        ...said,
        unresolved: [],
        ...(troubles.strike("strays") && { ignored: ["build/a.js"] }),
        ...(troubles.strike("output-gate") && { withheld: inspected({ faults: ["A secret."] }) }),
      };

    const declared = declaredFiles(unit).map((file) => file.replace(/\/(\*.*)?$/, "/a.js"));
    const outside = troubles.strike("strays") || declared.length === 0 ? [random.pick(SHARED_FILES)] : [];
    const files = [...new Set([...declared, ...outside])];
    const tampering: Tampering[] = troubles.strike("tampers")
      ? [{ file: "test/a.js", what: "deletes a test", remedy: "put-back", listed: random.chance(0.3) }]
      : [];
    const inspection = inspected({
      ...{ tampering, outside: declared.length > 0 ? outside : [], changesCode: random.chance(0.7) },
      sensitive: random.some(files, 0.2),
      ...(troubles.strike("output-gate") &&
        random.pick([
          { missing: declared.slice(0, 1) },
          { faults: ["A conflict marker."] },
          { thin: files },
        ])),
    });
    const refused =
      finished && troubles.strike("hook")
        ? { by: random.pick(["content", "message"]), output: "No." }
        : undefined;
    const word = said.ending.kind === "result" ? said.ending.result : undefined;
    const change = Object.assign(this.change(state, unit, step.tip, files), {
      tampers: tampering.length > 0,
      unfit:
        (!finished && word?.outcome !== "already-done") ||
        !!refused ||
        inspection.faults.length > 0 ||
        unresolved.some((file) => !word?.resolved.includes(file)),
    });
    const work = { parent: step.tip, commit: repository.commit(step.tip, change) };
    const checks = [{ command: random.pick(["new check", "other check"]) }];
    return {
      ...{ ...said, unresolved, refused, change: { work, files, inspection } },
      ...(troubles.strike("strays", 0.3) && { ignored: ["build/a.js"] }),
      ...(troubles.strike("manifest") && {
        detected: {
          setup: ["install"],
          teardown: [],
          relock: [{ file: "a.lock", command: "relock" }],
          checks,
        },
      }),
    };
  }

  private resultFor(unit: Unit, resolved: string[]): ResultOf<"implementer"> {
    const { random, troubles } = this;
    const question = random.pick(["Which colour?", "Which database?", `What about ${unit.id}?`]);
    return done({
      resolved,
      tryByHand: random.some(["Open the page."], 0.1),
      contractChanged: troubles.strike("contract"),
      decisions: random.some(["Chose a colour", { summary: `Named a thing in ${unit.id}` }], 0.1),
      ...(troubles.strike("raises") &&
        random.pick([{ level: "L0" }, { level: "L2" }, { level: "L3" }, { confidence: "low" }])),
      ...(troubles.strike("output-gate") && { tasks: random.some(taskIds(unit), 0.7) }),
      ...(troubles.strike("already-done") && { outcome: "already-done" }),
      ...(troubles.strike("gives-up") && { outcome: "failed" }),
      ...(troubles.strike("blocked") && {
        outcome: "blocked",
        question,
        unblock: random.pick([undefined, "An answer."]),
      }),
    });
  }

  private change(state: State, unit: Unit, tip: string, files: string[]): Change {
    const { random, troubles, repository } = this;
    const commands = [
      ...state.settings.commands.checks.map((check) => check.command),
      ...unit.tasks.flatMap((task) => task.verify),
    ];
    const command = random.pick(commands.length > 0 ? commands : ["test"]);
    // A task mends the tip only when that is what it is for, or what it was sent back for.
    const mending = (unit.tasks[0]?.origin || unit.failures.length > 0) && !troubles.strike("unmended");
    this.latest = {
      files,
      mends: mending ? repository.faults(tip) : [],
      dropsTest: troubles.strike("drops-tests"),
      ...(troubles.strike("clash") && this.latest && { breaks: { command, beside: this.latest } }),
      ...(troubles.strike("bug") && { breaks: { command } }),
    };
    return this.latest;
  }

  review(step: Step<"review">, state: State): ResultOf<"reviewer"> {
    const { random, troubles } = this;
    const finding = (severity: Finding["severity"]): Finding => ({
      ...{
        severity,
        message: "Something is wrong.",
        line: random.pick([undefined, 3]),
        file: random.pick([undefined, ...SHARED_FILES]),
      },
      task: random.pick([
        undefined,
        "unknown",
        random.pick(state.plan.tasks).id,
        ...step.units,
        ...step.units,
      ]),
    });
    return {
      summary: "Read it.",
      findings: [
        ...(troubles.strike("critical") ? [finding("critical")] : []),
        ...random.some(["important", "minor"] as const, 0.15).map(finding),
      ],
      drift: troubles.strike("drift") ? "It strays." : undefined,
      testChangesJustified: random.pick([undefined, "The behaviour is meant to change."]),
    };
  }
}
