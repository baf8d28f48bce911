import { runAndExit } from "./process.ts";
import { runProgram } from "./program.ts";

void runAndExit(() => runProgram(process.argv.slice(2)));
