import { findProgram } from "../process.ts";
import { at, Folder, table } from "./folder.ts";
import { makeTargets } from "./make.ts";
import { GRADLE_FILES } from "./paths.ts";

const SH =
  "alias bg break builtin case cd command continue declare echo eval exec exit export false fg for function getopts hash if jobs kill let local printf pwd read readonly return select set shift source test time times trap true type typeset ulimit umask unalias unset until wait while";
const CMD =
  "assoc call cd chdir cls copy date del dir echo endlocal erase exit for goto if md mkdir mklink move path pause popd pushd rd rem ren rename rmdir set setlocal start time title type ver";
const BUILTINS = new Set((process.platform === "win32" ? CMD : SH).split(" "));

/** The words of the first command, if the whole fails whenever that one does. */
function firstCommand(command: string): string[] {
  if (/[|;\n]|(?<![&>])&(?!&)|\bPATH=/.test(command.trim())) return [];
  const words = (command.split("&&")[0] ?? "").trim().split(/\s+/);
  const start = words.findIndex((word) => !/^\w+=[\w./:,@-]*$/.test(word));
  return start < 0 ? [] : words.slice(start);
}

/** The program that starts a simple command, if it is a bare name that the shell will not find. */
export async function missingProgram(command: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const [name = "", next = ""] = firstCommand(command);
  if (!/^\w[\w.+-]*$/.test(name) || BUILTINS.has(name) || next.startsWith("(")) return undefined;
  // cmd also looks in the current folder, which is a slot that does not exist yet.
  if (process.platform === "win32" && /^(gradlew|mvnw)$|\.(bat|cmd)$/i.test(name)) return undefined;
  return (await findProgram(name, env)) ? undefined : name;
}

/** Whether a known tool would fail only because its manifest, script or target does not exist yet. */
export async function checkIsAbsent(command: string, path: string): Promise<boolean> {
  // A later step may exist, and must not be excused with the first.
  if (command.includes("&&")) return false;
  const folder = new Folder(path);
  const words = firstCommand(command);
  const [program = "", ...args] = words[0] === "sh" ? words.slice(1) : words;
  const lacks = async (...names: string[]): Promise<boolean> => (await folder.existing(names)).length === 0;
  // These point the tool at another folder, of which nothing is known here.
  const elsewhere =
    /^(?:-[CfFpwr]|--(?:prefix|cwd|dir|directory|file|filter|manifest-path|project|project-dir|recursive|workspaces?(?==)|ws)(?:=|$))/;
  if (args.some((arg) => elsewhere.test(arg))) return false;
  const tool = program.replace(/^\.[\\/]|\.(?:cmd|bat)$/g, "");
  switch (tool) {
    case "npm":
    case "pnpm":
    case "yarn":
      return !args.some((arg) => arg.startsWith("--workspace")) && scriptIsAbsent(folder, args);
    case "go":
      return /^(test|vet|build)$/.test(args[0] ?? "") && lacks("go.mod", "go.work");
    case "cargo":
      return /^(test|check|build|clippy|fmt|nextest)$/.test(args[0] ?? "") && lacks("Cargo.toml");
    case "uv":
      return (
        args[0] === "run" &&
        !args.includes("--with") &&
        !args.some((arg) => arg.endsWith(".py")) &&
        lacks("pyproject.toml", ".venv")
      );
    case "mvn":
    case "mvnw":
      return lacks("pom.xml");
    case "gradle":
    case "gradlew":
      return lacks(...GRADLE_FILES);
    case "make": {
      const targets = await makeTargets(folder);
      const wanted = args.filter((arg) => /^[a-z][\w-]*$/i.test(arg));
      return !targets || (!targets.more && wanted.some((target) => !targets.names.has(target)));
    }
    default:
      return false;
  }
}

async function scriptIsAbsent(folder: Folder, args: readonly string[]): Promise<boolean> {
  const [first = "", second] = args.filter((arg) => !arg.startsWith("-"));
  const script = /^run(-script)?$/.test(first)
    ? second
    : /^(test|lint|typecheck|build)$/.test(first)
      ? first
      : undefined;
  if (script === undefined) return false;
  if (!(await folder.has("package.json"))) return true;
  const manifest = await folder.json("package.json");
  // A manifest that does not parse is broken, not absent.
  if (manifest === undefined) return false;
  const text = at(table(manifest), "scripts", script);
  return text === undefined || /^echo "Error: no test specified"/.test(String(text));
}
