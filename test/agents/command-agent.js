// The smallest command agent that is driven by a model: it does what the scripted one says.
import { spawnSync } from "node:child_process";
import fs from "node:fs";

const messages = [{ role: "user", content: fs.readFileSync(0, "utf8") }];
const tools = {
  write: (move) => fs.writeFileSync(move.write, move.text),
  read: (move) => fs.readFileSync(move.read, "utf8"),
  run: (move) => spawnSync(move.run, { shell: true, encoding: "utf8" }).stdout,
  mcp() {
    const { notes } = JSON.parse(fs.readFileSync(process.env.STEPWELL_MCP, "utf8")).mcpServers;
    const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call" })}\n`;
    return spawnSync(notes.command, notes.args, {
      env: { ...process.env, ...notes.env },
      input,
      encoding: "utf8",
    }).stdout;
  },
};

for (;;) {
  const body = JSON.stringify({ messages, tools: Object.keys(tools) });
  const move = await (await fetch(process.argv[2], { method: "POST", body })).json();
  if (move.submit) fs.writeFileSync(process.env.STEPWELL_RESULT, JSON.stringify(move.submit));
  if (move.submit || move.say) process.exit(0);
  if (move.status || move.broken) {
    console.error(move.status ? `${move.status} ${move.message}` : "The connection dropped.");
    process.exit(move.status === 400 ? 1 : 75);
  }
  const content = Object.entries(tools).find(([name]) => name in move)?.[1](move) ?? "";
  console.log(content);
  messages.push({ role: "assistant" }, { role: "user", content });
}
