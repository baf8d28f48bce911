import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** One answer of the model, in terms that suit any agent. */
export type Move =
  | { write: string; text: string }
  | { read: string }
  | { run: string }
  | { submit: object }
  | { say: string }
  | { status: number; message: string }
  | "hang";

export interface Request {
  /** All that the model has been told in this context. */
  text: string;
  /** How many answers it has given in this context. */
  answers: number;
}

/** How an agent names its tools, or a text to say. */
export type Speech = (move: Move) => { name: string; input: object } | undefined;

interface Body {
  tools?: unknown[];
  messages?: { role: string }[];
  contents?: { role: string }[];
}

/** Plays the moves in order in each context, and then has nothing more to say. */
export const inOrder =
  (...moves: Move[]) =>
  ({ answers }: Request): Move =>
    moves[answers] ?? { say: "That is all." };

/** A streaming model on loopback, for OpenAI's chat API and for Gemini's. */
export async function startModel(speech: Speech) {
  const model = { url: "", script: inOrder(), requests: [] as Request[] };
  const server = http.createServer(async (incoming, response) => {
    const body = (await json(incoming).catch(() => ({}))) as Body;
    const history = body.messages ?? body.contents ?? [];
    const answers = history.filter(({ role }) => role === "assistant" || role === "model").length;
    const request = { text: JSON.stringify(history), answers };
    // Agents also ask for titles and the like, with no tools.
    const isTurn = Boolean(body.tools?.length);
    if (isTurn) model.requests.push(request);
    const move = isTurn ? model.script(request) : { say: "{}" };
    if (move === "hang") return;
    if ("status" in move) {
      response.writeHead(move.status, { "content-type": "application/json", "retry-after-ms": "1" });
      response.end(JSON.stringify({ error: { code: move.status, message: move.message } }));
      return;
    }
    const answer = { call: speech(move), text: "say" in move ? move.say : "", id: `call_${answers}` };
    if (incoming.url?.includes(":generateContent")) {
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(gemini(answer)[0]));
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of body.contents ? gemini(answer) : openAi(answer)) {
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    }
    response.end(body.contents ? "" : "data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return model;
}

interface Answer {
  call: ReturnType<Speech>;
  text: string;
  id: string;
}

function openAi({ call, text, id }: Answer): object[] {
  const tool = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = tool
    ? { tool_calls: [{ index: 0, id, type: "function", function: tool }] }
    : { content: text };
  return [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    },
  ];
}

function gemini({ call, text }: Answer): object[] {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
  return [
    {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    },
  ];
}
