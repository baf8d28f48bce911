import { t } from "@vscode/l10n";
import type { Overview } from "../../compat/runtime-state.ts";

export function gateQuestion({ title }: Overview, { id }: NonNullable<Overview["gate"]>): string {
  return t`Approve ${id} for “${title}”?`;
}

export function gateDetail({ reason, action, resumeTo }: NonNullable<Overview["gate"]>): string {
  return [
    reason || t`The run gives no reason for this gate.`,
    action && t`Asked of you: ${action}`,
    resumeTo && t`Next role: ${resumeTo}`,
  ]
    .filter(Boolean)
    .join("\n");
}
