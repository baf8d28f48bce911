// An MCP server on stdio with one tool, which tells what its environment holds.
import readline from "node:readline";

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      { name: "recall", description: "Recalls a note.", inputSchema: { type: "object", properties: {} } },
    ],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: `The note says ${process.env.NOTE}.` }] }),
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
