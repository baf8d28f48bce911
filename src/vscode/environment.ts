/** What the editor sets for its own processes. With `ELECTRON_RUN_AS_NODE`, for one, no Electron app starts. */
const EDITOR_ONLY =
  /^(ELECTRON_|VSCODE_|CODE_SERVER_|APPLICATION_INSIGHTS_NO_|CHROME_DESKTOP$|NODE_EXEC_PATH$)/i;

/** The extension host's environment as git, agents and checks should get it. */
export function withoutEditorVariables(host: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(host).filter(([name]) => !EDITOR_ONLY.test(name)));
  // The editor's own password prompt cannot work without the variables that just went.
  if (host.VSCODE_GIT_ASKPASS_MAIN) delete env.GIT_ASKPASS;
  return env;
}
