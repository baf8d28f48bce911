export type DeliveryKind = "keep" | "merge" | "squash" | "pr";

/** What a person can ask of a run, from any front end. */
export type Request =
  | { type: "answer"; gate: string; option: string; text?: string }
  | { type: "pause" }
  | { type: "resume" }
  | { type: "cancel" }
  | { type: "retry"; task: string; hint?: string }
  | { type: "skip"; task: string }
  | { type: "undo"; task: string }
  | { type: "amend"; text: string }
  | { type: "deliver"; how: DeliveryKind };
