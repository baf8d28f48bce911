// Runs inside the extension host, in a repository whose plan.md writes notes/inside.md.
// It uses only the editor's API, so it serves both a desktop editor and code-server.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const { executeCommand } = vscode.commands;

/** Its limit is there only to end a test that has failed. */
async function until(what, find) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(100)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

exports.run = async () => {
  const extension = vscode.extensions.getExtension("stepwell.stepwell");
  await extension.activate();
  const registered = await vscode.commands.getCommands();
  const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
  assert.deepEqual(
    declared.filter((command) => !registered.includes(command)),
    [],
  );

  const root = vscode.workspace.workspaceFolders[0].uri.fsPath;
  await executeCommand("stepwell.runPlan", vscode.Uri.file(path.join(root, "plan.md")));
  const { document } = await until("the approval's page", () =>
    vscode.window.visibleTextEditors.find((editor) => editor.document.uri.scheme === "stepwell"),
  );
  assert.match(document.getText(), /Write inside/);
  const { command } = await until("its options", async () => {
    const lenses = await executeCommand("vscode.executeCodeLensProvider", document.uri);
    return lenses.find((lens) => lens.command.title.includes("Approve"));
  });
  await executeCommand(command.command, ...command.arguments);

  await until("the report", () => fs.existsSync(path.join(root, ".stepwell/runs/in-the-host/report.md")));
  const delivered = path.join(root, "notes/inside.md");
  assert.equal(fs.existsSync(delivered), false);

  const delivery = executeCommand("stepwell.deliver", JSON.stringify({ root, run: "in-the-host" }));
  await until("the merge", async () => {
    await executeCommand("workbench.action.acceptSelectedQuickOpenItem");
    return fs.existsSync(delivered);
  });
  await delivery;
  assert.match(execFileSync("git", ["log", "main"], { cwd: root, encoding: "utf8" }), /Stepwell-Task: 1\.1/);
};
