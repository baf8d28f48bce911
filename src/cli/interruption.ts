import { EXIT } from "./exit.ts";

/** Aborts at the first request to stop, so that agents are ended and their edits kept. A second Ctrl-C exits at once. */
export function watchForInterruption(): AbortSignal {
  const controller = new AbortController();
  let askedAt = 0;
  const interrupt = (signal: NodeJS.Signals): void => {
    // One Ctrl-C can arrive twice: from the terminal, and again from a wrapper such as npm.
    if (askedAt && signal === "SIGINT" && Date.now() - askedAt > 500) process.exit(EXIT.interrupted);
    askedAt ||= Date.now();
    controller.abort();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, interrupt);
  return controller.signal;
}
