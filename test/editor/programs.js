import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { root } from "../../scripts/install.js";

const onPath = (...names) =>
  names.flatMap((name) => (process.env.PATH ?? "").split(path.delimiter).map((dir) => path.join(dir, name)));

const firstFile = (candidates) =>
  candidates.find((file) => file && fs.statSync(file, { throwIfNoEntry: false })?.isFile());

/** The editor and the browser to test in, and for each that is missing, how to get it. */
export function findPrograms() {
  const { STEPWELL_CODE_SERVER: named, STEPWELL_CHROMIUM } = process.env;
  const codeServer = firstFile([
    named,
    named && path.join(named, "code-server"),
    path.join(root, ".cache/code-server/bin/code-server"),
    ...onPath("code-server"),
  ]);
  const browser = firstFile([
    STEPWELL_CHROMIUM,
    ...onPath("chromium", "chromium-browser", "google-chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    chromium.executablePath(),
  ]);
  // The program itself: the `code` on PATH is a script that returns before the editor does.
  const desktop = firstFile([
    process.env.STEPWELL_VSCODE,
    process.env.DISPLAY && "/usr/share/code/code",
    ...["Code", "Electron"].map((name) => `/Applications/Visual Studio Code.app/Contents/MacOS/${name}`),
  ]);
  const missing = [
    !codeServer &&
      "code-server was not found. Run `micromamba create -y -p .cache/code-server -c conda-forge " +
        "code-server=4.114.0`, or set STEPWELL_CODE_SERVER to the program. On Windows, use WSL.",
    !browser &&
      "Chromium was not found. Install it (`apt-get install chromium`, or `npx playwright-core install " +
        "chromium`), or set STEPWELL_CHROMIUM to the program.",
  ].filter(Boolean);
  return { codeServer, browser, desktop, missing };
}
