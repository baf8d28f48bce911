import assert from "node:assert/strict";
import { test } from "node:test";
import { subtotal } from "../src/cart.js";

test("the subtotal counts each item's quantity", () => {
  assert.equal(subtotal([{ name: "Tea", price: 350, quantity: 2 }]), 700);
});
