import type { ExitStatus } from "./exit.ts";
import { reportFailure } from "./failure.ts";
import { adoptLocale } from "./locale.ts";

/** Runs a command as the whole of this process's work, and exits with its status. */
export async function runAndExit(command: () => Promise<ExitStatus>): Promise<never> {
  const json = process.argv.includes("--json");
  const streams = [process.stdout, process.stderr];

  // A reader that went away (`| head`, a closed terminal) must not end a run halfway through a step.
  for (const stream of streams) stream.on("error", () => {});
  process.on("uncaughtException", (error) => process.exit(reportFailure(error, json)));
  // A write past a limit on file size must fail with its message. write-file-atomic would otherwise let it kill us.
  process.on("SIGXFSZ", () => {});

  // Some pseudo-terminals report a size of zero, in which nothing could be drawn.
  if (process.stdout.isTTY) {
    process.stdout.columns ||= 80;
    process.stdout.rows ||= 24;
  }

  if (!json) adoptLocale(process.env);
  const status = await command().catch((error: unknown) => reportFailure(error, json));

  // Exiting outright would cut short what is still on its way into a pipe.
  await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write("", flushed))));
  process.exit(status);
}
