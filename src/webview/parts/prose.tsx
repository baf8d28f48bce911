import type { JSX } from "preact";
import { splitAtCode } from "../code-spans.ts";

export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <div class="prose">
      {splitAtCode(text).map(({ kind, text }, index) =>
        kind === "text" ? (
          text
        ) : kind === "span" ? (
          <code key={index}>{text}</code>
        ) : (
          <pre key={index}>{text}</pre>
        ),
      )}
    </div>
  );
}
