// The packaged extension in the real editor, beside a probe that shares its host.
import fs from "node:fs";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { packageExtension } from "../../scripts/package.js";
import { startEditor } from "./editor.js";
import { findPrograms } from "./programs.js";

export const parts = path.join(import.meta.dirname, "bench");

const jsonLines = (file) =>
  fs
    .readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export async function withEditor(repository, settings, use) {
  const programs = findPrograms();
  if (programs.missing.length > 0) throw new Error(programs.missing.join("\n"));
  const inScratch = (name) => path.join(repository.scratch, name);
  repository.write({ [inScratch("stalls")]: "" });
  // The packer lists every file, which would end up among the figures.
  const { log } = console;
  console.log = () => {};
  const vsixes = [await packageExtension(inScratch("stepwell.vsix")), inScratch("probe.vsix")];
  await createVSIX({
    ...{ cwd: parts, packagePath: vsixes[1], dependencies: false },
    ...{ allowMissingRepository: true, allowStarActivation: true, skipLicense: true },
  });
  console.log = log;
  const { page, stop } = await startEditor({
    ...{ programs, repository, vsixes },
    env: { STALLS: inScratch("stalls"), ACTIVATIONS: inScratch("activations") },
    settings: { "security.workspace.trust.enabled": false, ...settings },
  });
  const choice = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText }).first();
  /** Leaves the palette open on the command, so that only the click need be timed. */
  const find = async (title) => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${title}`);
    await choice(title).waitFor();
    return choice(title);
  };
  try {
    await page.locator('.activitybar a[aria-label^="Stepwell"]').click();
    return await use({
      page,
      choice,
      find,
      command: async (title) => (await find(title)).click(),
      lens: (hasText) => page.locator(".codelens-decoration a", { hasText }).first(),
      ownActivations: () => jsonLines(inScratch("activations")),
      longestStall(from, to = Infinity) {
        if (!fs.existsSync(inScratch("activations"))) throw new Error("The probe is not running.");
        const during = jsonLines(inScratch("stalls")).filter(({ at }) => at > from && at <= to);
        return Math.round(Math.max(0, ...during.map(({ ms }) => ms)));
      },
    });
  } finally {
    await stop();
  }
}
