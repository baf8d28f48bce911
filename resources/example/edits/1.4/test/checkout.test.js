import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/checkout.js";

test("tax is charged on the discounted price", () => {
  assert.equal(total([{ name: "Coffee", price: 1500, quantity: 1 }], "WELCOME"), 1080);
});
