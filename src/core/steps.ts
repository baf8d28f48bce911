import type { ReviewerAnchor } from "./anchor.ts";
import type { Inspection, Tampering } from "./changes.ts";
import type { CheckResult } from "./checks.ts";
import type { Plan, Problem } from "./plan.ts";
import type { DeliveryKind } from "./requests.ts";
import type { AgentEnding } from "./results.ts";
import type { AgentSpec, Check, Commands, Role, Usage } from "./settings.ts";

/** Edits that have not landed: one commit on a past tip. */
export interface Work {
  commit: string;
  parent: string;
  /** Conflicted files that nobody has dealt with. Not every conflict leaves markers. */
  conflicts?: string[];
}

export interface PlannedCheck extends Check {
  /** The unit whose own check this is. */
  unit?: string;
  /** The log of this check at the tip, to compare with. */
  baseline?: string;
  /** `tolerated`: the baseline's failures do not count. `dormant`: no failure counts yet. */
  excuse?: "tolerated" | "dormant";
}

export type VerifyPurpose = "baseline" | "environment" | "before" | "revalidate" | "phase" | "audit";

interface StepFields {
  preflight: { ours: string[] };
  /** Undoes what someone else did to the branch or to the plan's files, saving it first. */
  restore: { what: "branch" | "plan"; theirs: string };
  adopt: { theirs: string; tip: string; branchAt: string; checks: PlannedCheck[] };
  /** Makes a unit's work with no agent. */
  prepare: { tip: string; from: { revert: string[] } | { uncommitted: string[] } };
  /** With no agent, a person has done the work in the folder that `hand-over` made. */
  implement: { tip: string; attempt: number; agent?: AgentSpec; work?: Work; degraded: boolean };
  "hand-over": { tip: string; work?: Work };
  debug: { tip: string; agent: AgentSpec; work?: Work };
  land: {
    tip: string;
    works: Work[];
    checks: PlannedCheck[];
    /** Also check with these changes undone. */
    guard: Tampering[];
  };
  verify: { purpose: VerifyPurpose; commit: string; checks: PlannedCheck[] };
  review: {
    commit: string;
    agent: AgentSpec;
    focus: ReviewerAnchor["focus"];
    askDirection: boolean;
    /** Landed commits to show. */
    commits: string[];
    work?: Work;
    /** Earlier work that was reviewed, so that only what changed since is shown. */
    since?: Work;
  };
  advise: { tip: string; gate: string; agent: AgentSpec };
  /** Moves the run's refs. Being a step, the move is in the journal before it happens. */
  publish: { tip: string; branchAt?: string };
  wait: { until: number };
  deliver: { how: DeliveryKind; tip: string; checks: PlannedCheck[] };
}

export type StepKind = keyof StepFields;

/** An effect: plain data, with an id that stays the same across restarts. */
export type Step<Kind extends StepKind = StepKind> = {
  [Each in Kind]: { kind: Each; id: string; units: string[]; phase?: number } & StepFields[Each];
}[Kind];

export type StepDraft = { [Each in StepKind]: Omit<Step<Each>, "id"> }[StepKind];

export interface AgentOutcome<Of extends Role> {
  ending: AgentEnding<Of>;
  usage: Usage;
  log: string;
  /** Files that a read-only role changed, all thrown away. */
  discarded?: string[];
}

export interface ImplementOutcome extends AgentOutcome<"implementer"> {
  /** Absent when nothing changed. */
  change?: { work: Work; files: string[]; inspection: Inspection };
  /** Set when all that changed had to be left out of the saved work, for holding secrets. */
  withheld?: Inspection;
  /** Conflicted files that are still as the merge left them. */
  unresolved: string[];
  /** A commit hook refused the commit. */
  refused?: { by: "content" | "message"; output: string };
  /** Set when a manifest changed. */
  detected?: Commands;
}

export interface BranchMove {
  theirs: string;
  /** Their commits and the stat. */
  summary: string;
}

export interface WorkspaceFinding {
  /** The same finding has the same key on every resume. */
  key: string;
  grade: "LOW" | "MED" | "HIGH";
  text: string;
  /** What would clear it. */
  steps?: string;
  uncommitted?: string[];
}

export interface Outcomes {
  preflight: {
    moved?: BranchMove;
    /** The plan's files, when their digest is not the known one. `plan` is absent if they cannot be read. */
    edited?: { digest: string; plan?: Plan; errors: Problem[] };
    busy?: string;
    unhealthyStack?: string;
    findings: WorkspaceFinding[];
  };
  restore: { savedAs?: string; refusal?: string };
  adopt: { head: string; results: CheckResult[] } | { conflicts: string[] };
  prepare: { work?: Work; files: string[]; conflicts: string[]; obstacle?: string };
  implement: ImplementOutcome;
  "hand-over": { folder: string };
  debug: AgentOutcome<"debugger">;
  land: {
    /** In order, each on top of the one before. */
    merged: { unit: string; commit: string }[];
    conflicts: { unit: string; files: string[] }[];
    /** Units whose change the tip already has. */
    empty: string[];
    results: CheckResult[];
    guarded: CheckResult[];
  };
  verify: { results: CheckResult[] };
  review: AgentOutcome<"reviewer">;
  advise: AgentOutcome<"advisor">;
  publish: { branch: "moved" | "checked-out" | "foreign" };
  wait: Record<string, never>;
  deliver: { ok: boolean; message: string };
}

/** A step could not be carried out at all. It is kept, and tried again when a person says so. */
export interface Stall {
  message: string;
  /** The set-up command that failed, if that was the cause. */
  setup?: string;
}
