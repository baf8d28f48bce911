export function subtotal(items) {
  let cents = 0;
  for (const item of items) cents += item.price * item.quantity;
  return cents;
}
