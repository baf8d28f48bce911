import { runAndExit } from "./process.ts";
import { runProgram } from "./program.ts";

await runAndExit(() => runProgram(process.argv.slice(2)));
