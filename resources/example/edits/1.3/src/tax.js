const PERCENT = 8;

export function salesTax(cents) {
  return Math.round((cents * PERCENT) / 100);
}
