import { total } from "./checkout.js";
import { formatMoney } from "./money.js";

export function receipt(items, code) {
  const lines = items.map((item) => `${item.quantity} x ${item.name} at ${formatMoney(item.price)}`);
  return [...lines, `Total: ${formatMoney(total(items, code))}`].join("\n");
}
