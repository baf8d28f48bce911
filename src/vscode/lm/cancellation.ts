import * as vscode from "vscode";

/** A step makes hundreds of calls with one signal, and must not add a listener for each. */
const tokens = new WeakMap<AbortSignal, vscode.CancellationToken>();

export function tokenOf(signal: AbortSignal): vscode.CancellationToken {
  const known = tokens.get(signal);
  if (known) return known;
  const source = new vscode.CancellationTokenSource();
  if (signal.aborted) source.cancel();
  else signal.addEventListener("abort", () => source.cancel(), { once: true });
  tokens.set(signal, source.token);
  return source.token;
}
