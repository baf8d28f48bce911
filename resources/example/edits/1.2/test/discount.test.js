import assert from "node:assert/strict";
import { test } from "node:test";
import { applyDiscount } from "../src/discount.js";

test("only a known code lowers the price", () => {
  assert.equal(applyDiscount(1200, "WELCOME"), 700);
  assert.equal(applyDiscount(1200, "GUESS"), 1200);
});

test("a price never goes below zero", () => {
  assert.equal(applyDiscount(300, "WELCOME"), 0);
});
