import * as vscode from "vscode";
import type { Output } from "../output.ts";
import { completionsAt } from "./completion.ts";
import { showPlanProblems } from "./diagnostics.ts";
import { servePlanLenses } from "./lenses.ts";
import { definitionAt, hoverAt, outlineOf } from "./navigation.ts";
import { type PlanReader, POSSIBLE_PLANS } from "./reader.ts";
import { showPlans } from "./view.ts";

/** All of this only reads, so it works in an untrusted folder. */
export function servePlans(reader: PlanReader, output: Output): vscode.Disposable {
  const { languages } = vscode;
  return vscode.Disposable.from(
    showPlans(),
    servePlanLenses(reader),
    showPlanProblems(reader, output),
    languages.registerCompletionItemProvider(
      POSSIBLE_PLANS,
      { provideCompletionItems: (document, position) => completionsAt(reader, document, position) },
      " ",
      "(",
    ),
    languages.registerHoverProvider(POSSIBLE_PLANS, {
      provideHover: (document, position) => hoverAt(reader, document, position),
    }),
    languages.registerDefinitionProvider(POSSIBLE_PLANS, {
      provideDefinition: (document, position) => definitionAt(reader, document, position),
    }),
    languages.registerDocumentSymbolProvider(
      POSSIBLE_PLANS,
      { provideDocumentSymbols: (document) => outlineOf(reader, document) },
      { label: "Stepwell" },
    ),
  );
}
