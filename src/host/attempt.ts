/** Undefined if it throws. For what can vanish or be refused at any moment, such as another process's files. */
export function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
