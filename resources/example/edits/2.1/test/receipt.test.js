import assert from "node:assert/strict";
import { test } from "node:test";
import { receipt } from "../src/receipt.js";

test("a receipt lists each item and the total", () => {
  assert.equal(receipt([{ name: "Tea", price: 350, quantity: 2 }]), "2 x Tea at $3.50\nTotal: $7.56");
});
