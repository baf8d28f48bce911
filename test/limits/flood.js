// Prints FLOOD_MIB of output in the way that its argument names. The "acp" ways do so as an ACP agent.
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";

const [way] = process.argv.slice(2);
const PIECE = 2 ** 16;
const pieces = (Number(process.env.FLOOD_MIB) * 2 ** 20) / PIECE;
const [lines, endless] = ["y\n".repeat(PIECE / 2), "word ".repeat(PIECE / 5)];

async function flood(stream, pieceAt) {
  for (let at = 0; at < pieces; at++) if (!stream.write(pieceAt(at))) await once(stream, "drain");
}

const message = (fields) => `${JSON.stringify({ jsonrpc: "2.0", ...fields })}\n`;
const update = (fields) => message({ method: "session/update", params: { sessionId: "s", update: fields } });
const said = update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: endless } });
const unended = (at) =>
  update({ sessionUpdate: "tool_call", toolCallId: `c${at}`, title: "Think", rawInput: { endless } });

async function turn(server) {
  if (way === "acp-endless") await flood(process.stdout, () => endless);
  await flood(process.stdout, () => said);
  await flood(process.stdout, unended);
  await flood(process.stderr, () => lines);
  fs.writeFileSync("work.txt", "Done\n");
  await fetch(server.url, {
    method: "POST",
    headers: {
      authorization: server.headers[0].value,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: message({
      id: 1,
      method: "tools/call",
      params: { name: "submit_result", arguments: { outcome: "done" } },
    }),
  });
}

async function serve() {
  let server;
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (method === "session/new") [server] = params.mcpServers;
    if (method === "session/prompt") await turn(server);
    const result = {
      protocolVersion: 1,
      agentCapabilities: { mcpCapabilities: { http: true } },
      sessionId: "s",
      stopReason: "end_turn",
    };
    if (method && id !== undefined) process.stdout.write(message({ id, result }));
  }
}

if (way.startsWith("acp")) await serve();
else {
  await flood(process.stdout, () => (way === "lines" ? lines : endless));
  // Less, unless it is asked for: both streams go to the log by the same code.
  if (process.argv[3] === "both") await flood(process.stderr, () => (way === "lines" ? endless : lines));
}
