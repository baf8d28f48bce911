import * as vscode from "vscode";
import { count } from "../../core/text.ts";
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
  const options = { location: vscode.ProgressLocation.Notification, title: "Testing", cancellable: true };
  try {
    const { findings } = await vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => abort.abort());
      progress.report({ message: "git, the agent and the checks" });
      return engine.doctor(folder, workspace.options, {
        ...agentInSettings(),
        signal: abort.signal,
        confirm: (commands) =>
          confirmInFull("Run these commands in a copy of the project?", commands.join("\n"), "Run"),
        onFinding: (finding) => progress.report({ message: plain(headingOf(finding)) }),
      });
    });
    await showPage("Doctor", pageOf(findings));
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
    const body = [finding.message, finding.fix && `To mend it: ${finding.fix}`].filter(Boolean).join("\n");
    return `${headingOf(finding)}\n${body.replace(/^/gm, "  ")}`;
  });
  return `${[`Found ${problems > 0 ? count(problems, "problem") : "no problem"}.`, ...parts].join("\n\n")}\n`;
}
