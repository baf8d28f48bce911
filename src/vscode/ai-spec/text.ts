import type { Overview } from "../../compat/runtime-state.ts";

export function gateQuestion({ title }: Overview, { id }: NonNullable<Overview["gate"]>): string {
  return `Approve ${id} for “${title}”?`;
}

export function gateDetail({ reason, action, resumeTo }: NonNullable<Overview["gate"]>): string {
  return [
    reason || "The run gives no reason for this gate.",
    action && `Asked of you: ${action}`,
    resumeTo && `Next role: ${resumeTo}`,
  ]
    .filter(Boolean)
    .join("\n");
}
