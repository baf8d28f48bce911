import { t } from "@vscode/l10n";
import { messageOf, UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { EXIT, type ExitStatus } from "./exit.ts";
import { printJson, warn } from "./output.ts";

/** Says in one message why a command could not go on. */
export function reportFailure(error: unknown, json: boolean): ExitStatus {
  const expected = error instanceof UserError;
  const exitStatus = expected ? EXIT.usage : EXIT.failed;
  const message = printable(messageOf(error)).trim();
  if (json) printJson({ type: "error", message, exitStatus });
  if (process.env.STEPWELL_DEBUG && error instanceof Error) warn(error.stack ?? message);
  else warn(expected ? message : `${message}\n${t`Set STEPWELL_DEBUG=1 to see where this happened.`}`);
  return exitStatus;
}
