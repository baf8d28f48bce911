// A file of its own, because PDF.js loads only once.
import path from "node:path";
import { expect, test } from "vitest";
import { readPrd } from "../../src/host/prd.ts";
import { lines, pdf } from "../support/documents.ts";
import { folderWith } from "../support/folder.ts";

test("a PDF is read with `navigator` as VS Code defines it, and leaves it so", async () => {
  const get = (): undefined => undefined;
  Object.defineProperty(globalThis, "navigator", { get, configurable: true });
  const file = path.join(folderWith({ "prd.pdf": pdf([lines("Reset")]) }), "prd.pdf");
  expect((await readPrd(file)).text).toBe("Reset");
  expect(Object.getOwnPropertyDescriptor(globalThis, "navigator")?.get).toBe(get);
});
