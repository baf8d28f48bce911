import type { GateOption } from "../../core/gates.ts";
import { printable } from "../../core/text.ts";
import type { GateView } from "../../core/views/types.ts";
import { optionTitle } from "./text.ts";

const STYLE = `
  body { max-width: 70em; line-height: 1.5 }
  table { border-collapse: collapse; width: 100%; table-layout: fixed }
  th, td { border-bottom: 1px solid var(--vscode-panel-border); padding: .6em 1em; text-align: left; vertical-align: top }
  th, td, p { white-space: pre-wrap; overflow-wrap: anywhere }
  tr > :first-child { width: 8em; padding-left: 0; color: var(--vscode-descriptionForeground); font-weight: normal }
  a, a:hover { display: inline-block; padding: .3em 1em; border-radius: 2px; text-decoration: none;
    color: var(--vscode-button-foreground); background: var(--vscode-button-background) }`;

function html(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A column for each route. `id` is the gate's, for the command that answers it. */
export function routesHtml(gate: GateView, id: string): string {
  const button = (option: GateOption, title: string): string =>
    `<a href="${html(`command:stepwell.answer?${encodeURIComponent(JSON.stringify([id, option.id]))}`)}">${html(title)}</a>`;
  const routes = gate.options.filter(({ text }) => !text);
  const row = (heading: string, cell: (route: GateOption) => string, tag = "td"): string => {
    const cells = routes.map(cell);
    return cells.some(Boolean)
      ? `<tr><th>${heading}</th>${cells.map((each) => `<${tag}>${each}</${tag}>`).join("")}</tr>`
      : "";
  };
  return [
    `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    `<style>${STYLE}</style><h2>${html(gate.question)}</h2><table>`,
    row("", ({ label }) => html(label), "th"),
    row("What it is", ({ detail }) => html(detail)),
    row("Risk", ({ risk = "" }) => html(risk)),
    row("Effort", ({ effort = "" }) => html(effort)),
    row("Choose it when", ({ when = "" }) => html(when)),
    row("Recommended", (route) => (route.id === gate.recommended ? `★ ${html(gate.reason ?? "")}` : "")),
    row("", (route) => button(route, "Take this route")),
    "</table>",
    gate.advice ? `<h3>The advisor says</h3><p>${html(gate.advice)}</p>` : "",
    ...gate.options
      .filter(({ text }) => text)
      .map((option) => `<p>${button(option, optionTitle(option))}</p>`),
  ].join("\n");
}
