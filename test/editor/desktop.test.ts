import path from "node:path";
import { runTests } from "@vscode/test-electron";
import { expect, onTestFinished, test } from "vitest";
import { stageExtension } from "../../scripts/package.js";
import { createRepository } from "../support/repository.ts";
import { IN_HOST_SUITE, SETTINGS } from "./editor.js";
import { findPrograms } from "./programs.js";
import { notesPlan } from "./project.js";

const { desktop } = findPrograms();

/** What a window needs to open. Every other variable of this process is withheld. */
const OF_THE_SCREEN = /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/;

test.skipIf(!desktop)(
  "the in-host suite passes in a desktop editor, which STEPWELL_VSCODE can name",
  async () => {
    const repository = createRepository({
      "plan.md": notesPlan("In the host", ["Write inside", "inside.md"]),
    });
    onTestFinished(repository.remove);
    const inScratch = (name) => path.join(repository.scratch, name);
    await stageExtension(inScratch("extension"));
    const agentCommand = `node '${path.join(import.meta.dirname, "agent.js")}' '${repository.scratch}'`;
    repository.write({
      [inScratch("data/User/settings.json")]: JSON.stringify({
        ...SETTINGS,
        "stepwell.agentCommand": agentCommand,
      }),
    });
    const withheld = Object.keys(process.env).filter((name) => !OF_THE_SCREEN.test(name));
    await runTests({
      vscodeExecutablePath: desktop,
      extensionDevelopmentPath: inScratch("extension"),
      extensionTestsPath: IN_HOST_SUITE,
      extensionTestsEnv: {
        ...Object.fromEntries(withheld.map((name) => [name, undefined])),
        ...repository.env,
      },
      launchArgs: [
        repository.root,
        `--user-data-dir=${inScratch("data")}`,
        `--extensions-dir=${inScratch("extensions")}`,
        // A login shell would put the machine's programs back on the PATH.
        "--force-disable-user-env",
      ],
    });
    expect(repository.exists("notes/inside.md")).toBe(true);
  },
);
