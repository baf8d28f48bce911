import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const IN_HOST_SUITE = path.join(import.meta.dirname, "in-host.cjs");

export const SETTINGS = {
  "security.workspace.trust.startupPrompt": "never",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  // The editor's own git support would refresh the index, which tests compare.
  "git.enabled": false,
};

/** Installs each .vsix in a fresh code-server, which sees only the repository's environment, and opens it. */
export async function startEditor({ programs, repository, vsixes, settings, args = [], env: more }) {
  const [data, extensions] = ["data", "extensions"].map((name) => path.join(repository.scratch, name));
  const env = {
    ...repository.env,
    ...more,
    PATH: [linkLauncherTools(programs.codeServer, repository.scratch), repository.bin].join(path.delimiter),
    // So that whatever the editor and the extension leave behind goes with the scratch folder.
    TMPDIR: repository.scratch,
    EXTENSIONS_GALLERY: "{}",
  };
  // The editor asks a login shell for its environment, and /etc/profile would put the machine's programs back.
  for (const profile of [".profile", ".zprofile"])
    fs.writeFileSync(path.join(repository.home, profile), `export PATH='${env.PATH}'\n`);
  const folders = ["--user-data-dir", data, "--extensions-dir", extensions];
  // A server takes the settings that name a program from the machine's file.
  for (const scope of ["User", "Machine"])
    repository.write({
      [path.join(data, scope, "settings.json")]: JSON.stringify({ ...SETTINGS, ...settings }),
    });
  await promisify(execFile)(
    programs.codeServer,
    [...folders, ...vsixes.flatMap((vsix) => ["--install-extension", vsix])],
    { env },
  );

  const quiet = ["telemetry", "update-check", "getting-started-override", "proxy"].map(
    (x) => `--disable-${x}`,
  );
  const server = spawn(
    programs.codeServer,
    [...folders, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...quiet, ...args],
    {
      env,
      // A process group of its own, so that stopping it takes the extension hosts along.
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  const exited = once(server, "exit");
  let browser;
  const stop = async () => {
    await browser?.close();
    if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, "SIGKILL");
    await exited;
  };
  try {
    const url = await addressOf(server);
    browser = await chromium.launch({ executablePath: programs.browser, env: { HOME: repository.home } });
    const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
    page.setDefaultTimeout(60_000);
    await page.goto(`${url}?folder=${encodeURIComponent(repository.root)}`);
    return {
      page,
      stop,
      url,
      output: () => outputIn(data),
      runInHost: (folder) => runInHost({ browser, url, extensions, folder }),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** All that Stepwell's output channel has shown, in any window. */
function outputIn(data) {
  const logs = path.join(data, "logs");
  const files = fs.readdirSync(logs, { recursive: true }).filter((name) => name.endsWith("Stepwell.log"));
  return files.map((name) => fs.readFileSync(path.join(logs, name), "utf8")).join("");
}

/** Runs the in-host suite in a window of its own, as @vscode/test-electron does on a desktop. */
async function runInHost({ browser, url, extensions, folder }) {
  const page = await browser.newPage();
  const said = [];
  let exit;
  const exited = new Promise((resolve) => {
    exit = resolve;
  });
  await page.exposeFunction("codeAutomationExit", exit);
  await page.exposeFunction("codeAutomationLog", (_level, parts) => said.push(parts.join(" ")));
  const remote = (file) => `vscode-remote://${new URL(url).host}${file}`;
  const installed = fs.readdirSync(extensions).find((name) => name.startsWith("stepwell.stepwell-"));
  const payload = JSON.stringify([
    ["extensionDevelopmentPath", remote(path.join(extensions, installed))],
    ["extensionTestsPath", remote(IN_HOST_SUITE)],
  ]);
  await page.goto(`${url}?${new URLSearchParams({ folder, payload })}`);
  const code = await exited;
  await page.close();
  if (code !== 0) throw new Error(`The in-host suite failed:\n${said.join("\n")}`);
}

/** code-server's launcher needs `readlink`, and the Node that came with it: its host crashes on Node 20. */
function linkLauncherTools(codeServer, scratch) {
  const bin = path.join(scratch, "launcher-bin");
  fs.mkdirSync(bin);
  const places = { node: [path.dirname(codeServer)], readlink: ["/usr/bin", "/bin"] };
  for (const [tool, folders] of Object.entries(places)) {
    const found = folders.map((folder) => path.resolve(folder, tool)).find((file) => fs.existsSync(file));
    if (found) fs.symlinkSync(found, path.join(bin, tool));
  }
  return bin;
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let output = "";
    const read = (chunk) => {
      output += chunk;
      const match = /listening on (http:\S+)\s/.exec(output);
      if (match) resolve(match[1]);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    server.on("exit", () => reject(new Error(`code-server stopped:\n${output}`)));
  });
}
