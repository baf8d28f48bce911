import * as vscode from "vscode";
import type { Context } from "../commands/context.ts";
import { completionsAt } from "./completion.ts";
import { showPlanProblems } from "./diagnostics.ts";
import { servePlanLenses } from "./lenses.ts";
import { definitionAt, hoverAt, outlineOf } from "./navigation.ts";
import { PlanReader, POSSIBLE_PLANS } from "./reader.ts";
import { showPlans } from "./view.ts";

/** All of this only reads, so it works in an untrusted folder. */
export function servePlans({ extension, output }: Context): vscode.Disposable {
  const { languages } = vscode;
  const reader = new PlanReader(extension.asAbsolutePath("dist/plan-worker.cjs"));
  return vscode.Disposable.from(
    reader,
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
