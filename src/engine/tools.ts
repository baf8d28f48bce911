// The tools with which a chat agent starts, inspects and steers runs: the editor's and `stepwell mcp`'s alike.
// No input carries a command or an approval. Those come from the settings and from a person.
import { SHOWING } from "./tools/showing.ts";
import { STARTING } from "./tools/starting.ts";
import { STEERING } from "./tools/steering.ts";
import type { Tool } from "./tools/tool.ts";

export type { Confirmation } from "./tools/confirmations.ts";
export type { Tool };

export const TOOLS: readonly Tool[] = [...SHOWING, ...STARTING, ...STEERING];
