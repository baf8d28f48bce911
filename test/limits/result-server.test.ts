import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveResultTool } from "../../src/agents/acp/result-server.ts";
import { MOST_RESULT_BYTES } from "../../src/agents/validate.ts";

async function serve() {
  const submitted = [];
  const server = await serveResultTool("implementer", (given) => ({
    accepted: submitted.push(given) > 0,
    text: "",
  }));
  onTestFinished(server.close);
  const token = server.address.headers[0].value;
  async function post(headers = {}, summary = "") {
    const all = {
      authorization: token,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    };
    const request = http.request(server.address.url, {
      method: "POST",
      agent: false,
      headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value)),
    });
    const params = { name: "submit_result", arguments: { outcome: "done", summary } };
    request.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }));
    const [response] = await once(request, "response");
    request.on("error", () => {}).destroy();
    return response.statusCode;
  }
  return { submitted, token, post, close: server.close };
}

test("the server listens on loopback only, and not at all once its context is over", async () => {
  const listen = vi.spyOn(http.Server.prototype, "listen");
  onTestFinished(() => listen.mockRestore());
  const server = await serve();
  const [listener] = listen.mock.contexts;
  expect(listener.address().address).toBe("127.0.0.1");
  server.close();
  expect(listener.listening).toBe(false);
});

test("only its own token is taken: not a wrong one, another context's or an earlier one's", async () => {
  const [earlier, other, server] = [await serve(), await serve(), await serve()];
  expect(await earlier.post()).toBe(200);
  earlier.close();
  for (const authorization of ["", "Bearer ", server.token.slice(0, -1), other.token, earlier.token])
    expect(await server.post({ authorization })).toBe(401);
  expect([server.submitted.length, await server.post(), server.submitted.length]).toEqual([0, 200, 1]);
});

test("a browser is refused even with the token", async () => {
  const server = await serve();
  for (const headers of [
    { origin: "https://example.invalid" },
    { origin: "null" },
    { host: "example.invalid" },
  ])
    expect(await server.post(headers)).toBe(403);
  expect(server.submitted).toEqual([]);
});

test("a body past the limit is refused, whether or not its length is stated", async () => {
  const server = await serve();
  for (const headers of [{}, { "transfer-encoding": "chunked" }])
    expect(await server.post(headers, "a".repeat(MOST_RESULT_BYTES))).toBe(413);
  expect([server.submitted.length, await server.post()]).toEqual([0, 200]);
});
