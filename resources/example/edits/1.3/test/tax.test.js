import assert from "node:assert/strict";
import { test } from "node:test";
import { salesTax } from "../src/tax.js";

test("tax is rounded to a whole cent", () => {
  assert.equal(salesTax(1010), 81);
});
