import { subtotal } from "./cart.js";
import { applyDiscount } from "./discount.js";
import { salesTax } from "./tax.js";

export function total(items, code) {
  const discounted = applyDiscount(subtotal(items), code);
  return discounted + salesTax(discounted);
}
