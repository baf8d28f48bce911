import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Finding } from "../../engine/doctor.ts";
import { confirmInFull } from "../consent.ts";
import { showPage } from "../documents.ts";
import { plain } from "../plain.ts";
import { agentInSettings } from "./agent.ts";
import type { Command } from "./context.ts";
import { pickFolder } from "./pick.ts";

export const doctor: Command = async ({ workspace }) => {
  const folder = await pickFolder();
  if (!folder) return;
  const engine = await import("../../engine/doctor.ts");
  const abort = new AbortController();
  const options = { location: vscode.ProgressLocation.Notification, title: t`Testing`, cancellable: true };
  try {
    const { findings } = await vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => abort.abort());
      progress.report({ message: t`git, the agent and the checks` });
      return engine.doctor(folder, workspace.options, {
        ...agentInSettings(),
        signal: abort.signal,
        confirm: (commands) =>
          confirmInFull(t`Run these commands in a copy of the project?`, commands.join("\n"), t`Run`),
        onFinding: (finding) => progress.report({ message: plain(headingOf(finding)) }),
      });
    });
    await showPage(t`Doctor`, pageOf(findings));
  } catch (error) {
    if (!abort.signal.aborted) throw error;
  }
};

function headingOf({ ok, subject }: Finding): string {
  return `${ok ? "✓" : "✗"} ${subject}`;
}

function pageOf(findings: Finding[]): string {
  const problems = findings.filter(({ ok }) => !ok).length;
  const parts = findings.map((finding) => {
    const body = [finding.message, finding.fix && t`To mend it: ${finding.fix}`].filter(Boolean).join("\n");
    return `${headingOf(finding)}\n${body.replace(/^/gm, "  ")}`;
  });
  const found = [t`Found no problem.`, t`Found 1 problem.`][problems] ?? t`Found ${problems} problems.`;
  return `${[found, ...parts].join("\n\n")}\n`;
}
