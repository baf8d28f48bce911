import { join, posix } from "node:path";
import type { Commands, Settings } from "../../core/settings.ts";
import { detectCargo } from "./cargo.ts";
import { findSharedDatabase } from "./database.ts";
import { type Detector, Folder } from "./folder.ts";
import { detectGo } from "./go.ts";
import { detectJvm } from "./jvm.ts";
import { detectMake } from "./make.ts";
import { detectNode } from "./node.ts";
import { detectPython } from "./python.ts";

export interface Detection {
  commands: Commands;
  profile: Settings["profile"];
  /** The file that shows a database which tests in different slots would share. */
  sharedDatabase?: string;
  /** Files that tell agents how the project works, from the top of its repository. */
  conventions: string[];
}

const DETECTORS: readonly Detector[] = [detectNode, detectPython, detectGo, detectCargo, detectJvm];
const CONVENTIONS = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  ".github/copilot-instructions.md",
  ".cursorrules",
  "AI_PROJECT.md",
  "AI_WORKSPACE.md",
  "REQUIREMENTS.md",
  ".specify/memory/constitution.md",
  "memory/constitution.md",
];

/** Finds set-up and checks from the manifests at a project's root. Reads files, and runs nothing. */
export async function detect(root: string, subfolder = "", windows?: boolean): Promise<Detection> {
  const top = new Folder(root, windows);
  const folder = subfolder ? new Folder(join(root, subfolder), windows, top) : top;
  const found = (await Promise.all(DETECTORS.map((detector) => detector(folder)))).filter(
    (each) => each !== undefined,
  );
  const checks = found.flatMap((each) => each.checks ?? []);
  const [profile = "general", another] = new Set(found.flatMap((each) => each.profile ?? []));
  return {
    commands: {
      setup: found.flatMap((each) => each.setup ?? []),
      teardown: [],
      // Beside a language's own tool, a Makefile mostly wraps the same commands.
      checks: checks.length > 0 ? checks : ((await detectMake(folder))?.checks ?? []),
      relock: found.flatMap((each) => each.relock ?? []),
    },
    profile: another ? "general" : profile,
    sharedDatabase: await findSharedDatabase(folder),
    conventions: await top.existing([
      ...new Set([...CONVENTIONS, ...CONVENTIONS.map((name) => posix.join(subfolder, name))]),
    ]),
  };
}
