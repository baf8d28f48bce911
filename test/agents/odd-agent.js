// An ACP agent that misbehaves in the way that its argument names, as real ones do only now and then.
import fs from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";

const [way] = process.argv.slice(2);
let server;
let mode = "auto";
let contexts = 0;
let prompts = 0;

function submit(result, authorization = server.headers[0].value) {
  const params = { name: "submit_result", arguments: result };
  return fetch(server.url, {
    method: "POST",
    headers: {
      authorization,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
}

const say = (client, text) =>
  client.notify("session/update", {
    sessionId: "s",
    update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
  });

const fill = (client) =>
  client.notify("session/update", {
    sessionId: "s",
    update: { sessionUpdate: "usage_update", used: 70, size: 100 },
  });

const turns = {
  "counts-contexts": () => submit({ outcome: "done", summary: String(contexts) }),
  "fills-up": (client) => (prompts === 1 ? fill(client) : say(client, "Half of it is done.")),
  "fills-up-and-crashes": (client) => (prompts === 1 ? fill(client) : turns.crashes()),
  "fills-up-and-submits": (client) => fill(client).then(turns["counts-contexts"]),
  insists: (client) =>
    client.request("session/request_permission", {
      sessionId: "s",
      toolCall: { toolCallId: String(prompts), kind: "execute", rawInput: { command: "git push" } },
      options: [],
    }),
  works: () => submit({ outcome: "done", summary: mode }),
  silent: () => new Promise(() => {}),
  chatters: (client) => new Promise(() => setInterval(() => say(client, "."), 10)),
  crashes() {
    fs.writeSync(2, "out of memory\n");
    process.exit(3);
  },
  async "crashes-after-result"() {
    await turns.works();
    process.exit(3);
  },
  overflows() {
    throw new RequestError(-32603, "Internal error", { message: "prompt is too long" });
  },
  "speaks-of-limit": (client) => say(client, "exceeded retry limit, last status: 429 Too Many Requests"),
  async "wrong-token"() {
    const { status } = await submit({ outcome: "failed" }, "Bearer wrong");
    await submit({ outcome: "done", summary: String(status) });
  },
  async asks(client) {
    const kinds = ["allow_always", "reject_always", "reject_once", "allow_once"];
    const { outcome } = await client.request("session/request_permission", {
      sessionId: "s",
      toolCall: { toolCallId: "1", title: "Fetch the docs", kind: "fetch" },
      options: kinds.map((kind, index) => ({ kind, name: kind, optionId: String(index) })),
    });
    await submit({ outcome: "done", summary: kinds[outcome.optionId] });
  },
};

agent()
  .onRequest("initialize", () => ({
    protocolVersion: 1,
    agentCapabilities: { mcpCapabilities: { http: way !== "no-http" } },
  }))
  .onRequest("session/new", ({ params }) => {
    if (way === "logged-out") throw RequestError.authRequired();
    contexts++;
    [server] = params.mcpServers;
    const availableModes = ["auto", "careful"].map((id) => ({ id, name: id }));
    return { sessionId: "s", modes: { currentModeId: mode, availableModes } };
  })
  .onRequest("session/set_mode", ({ params }) => {
    mode = params.modeId;
  })
  .onRequest("session/prompt", async ({ client }) => {
    prompts++;
    await turns[way](client);
    return { stopReason: "end_turn" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
