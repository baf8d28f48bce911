const CENTS_OFF = new Map([["WELCOME", 500]]);

export function applyDiscount(cents, code) {
  const off = CENTS_OFF.get(code) ?? 0;
  return Math.max(0, cents - off);
}
