// The test's end of the extension in scripted-model/.
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { createVSIX } from "@vscode/vsce";

export async function startChatModel(scratch) {
  const model = {
    vsix: path.join(scratch, "scripted-model.vsix"),
    /** From `{ text, answers, tools }` to `{ say, calls, refuse }`. It may keep the model waiting. */
    script: () => ({ say: "I have no script." }),
    requests: [],
    /** What "Scripted: Act" does next, and the text of the tool that it called. */
    action: {},
    result: undefined,
    stop: () => server.close().closeAllConnections(),
  };
  const routes = {
    "/model": (request) => model.requests.push(request) && model.script(request),
    "/action": () => model.action,
    "/result": ({ text }) => {
      model.result = text;
      return {};
    },
  };
  const server = http.createServer(async (request, response) => {
    response.end(JSON.stringify(await routes[request.url](await json(request))));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${server.address().port}`;
  await createVSIX({
    cwd: path.join(import.meta.dirname, "scripted-model"),
    packagePath: model.vsix,
    ...{ dependencies: false, allowMissingRepository: true, skipLicense: true },
  });
  return model;
}
