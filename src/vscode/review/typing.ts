import { printable } from "../../core/text.ts";

/**
 * What to type at a prompt so that Enter, and only Enter, runs a command. Typed as it is, a line break
 * would run it, a tab would complete, and `!x` would recall history. Such a command goes by a variable.
 */
export function typing(command: string, windows: boolean): { line: string; env?: Record<string, string> } {
  if (printable(command) === command && !/[\n\t]|![^\s=]/.test(command)) return { line: command };
  return { line: windows ? "%STEPWELL_CHECK%" : 'sh -c "$STEPWELL_CHECK"', env: { STEPWELL_CHECK: command } };
}
