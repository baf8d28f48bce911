// What a page may say. It names things of its own run only, and never a command's arguments.
import * as z from "zod";
import type { FromPage } from "../../webview/protocol.ts";

const name = z.string().min(1).max(1000);
const log = name.regex(/^[\w-]+$/);

export const messageSchema: z.ZodType<FromPage> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("watch"), task: name.optional(), log: log.optional() }),
  z.object({ type: z.literal("answer"), gate: name, option: name }),
  z.object({ type: z.literal("open-gate"), gate: name }),
  z.object({ type: z.literal("open-log"), log, title: z.string() }),
  z.object({ type: z.literal("manage-trust") }),
  z.object({
    type: z.literal("command"),
    command: z.enum([
      ...([
        "pause",
        "resume",
        "cancel",
        "deliver",
        "openResult",
        "showReport",
        "showDiff",
        "showLog",
      ] as const),
      ...(["retry", "skip", "undo", "sendNote", "takeOver"] as const),
    ]),
    task: name.optional(),
    gate: name.optional(),
  }),
]);

export const savedSchema = z.object({ target: z.object({ root: z.string(), run: name }) });
