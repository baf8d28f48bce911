import type { Project } from "../../engine/api.ts";
import type { Transcript } from "../../webview/protocol.ts";

const MOST_BYTES = 48 * 1024;

/** The end of a log. Where it was cut, its first line goes: that may begin inside a character or an escape. */
export async function readTranscript(
  project: Pick<Project, "readLog">,
  run: string,
  log: string,
): Promise<Transcript> {
  const end = await project.readLog(run, log, MOST_BYTES);
  const cut = Buffer.byteLength(end) >= MOST_BYTES;
  // A progress bar redraws its line after a carriage return, and only its last drawing matters.
  const lines = end.split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "");
  return { log, cut, text: lines.slice(cut && lines.slice(1).some(Boolean) ? 1 : 0).join("\n") };
}
