// The entry for `status`, which scripts poll. Its usual forms need no parser; help and mistakes go to the full program.
import { status } from "./commands/showing.ts";
import { runAndExit } from "./process.ts";

function usualFlags(args: string[]): Parameters<typeof status>[0] | undefined {
  const at = args.indexOf("--run");
  const run = at < 0 ? undefined : (args[at + 1] ?? "");
  const rest = at < 0 ? args : args.toSpliced(at, 2);
  if (run?.trim() === "" || rest.some((arg) => arg !== "--json" && arg !== "--all")) return undefined;
  return { run, json: rest.includes("--json"), all: rest.includes("--all") };
}

const flags = usualFlags(process.argv.slice(3));
void (flags ? runAndExit(() => status(flags)) : import("./main.ts"));
