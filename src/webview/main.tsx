import { config, t } from "@vscode/l10n";
import { render } from "preact";
import { App } from "./app.tsx";
import { save, send } from "./host.ts";
import { Empty } from "./parts/basics.tsx";
import { patched } from "./patch.ts";
import type { Model, Place, ToPage } from "./protocol.ts";

let model: Model | undefined;
let place: Place | undefined;

window.addEventListener("message", ({ data, origin }: MessageEvent<ToPage>) => {
  if (origin !== window.origin) return;
  switch (data.type) {
    case "wake":
      if (model) send({ type: "ready" });
      return;
    case "start":
      config({ contents: data.bundle ?? {} });
      document.documentElement.lang = data.language;
      save({ target: data.target });
      return;
    case "problem":
      model = undefined;
      render(<Empty icon="error" title={t`This run cannot be shown`} text={data.text} />, document.body);
      return;
    case "patch":
      model = patched(model, data.patch);
      return;
    case "draw":
      break;
    case "reveal":
      place = data.place;
  }
  if (model?.run) render(<App model={model} place={place} />, document.body);
});

send({ type: "ready" });
