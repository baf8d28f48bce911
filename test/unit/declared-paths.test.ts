import fc from "fast-check";
import { expect, test } from "vitest";
import { declaredOverlap, isLockFile, matchesDeclared } from "../../src/core/inspection/paths.ts";

test.each([
  ["app/[id]/page.tsx", "app/[id]/page.tsx", true],
  ["app/[id]/page.tsx", "app/i/page.tsx", false],
  ["app/(shop)/[id]/*.tsx", "app/(shop)/[id]/page.tsx", true],
  ["src", "src/a/b.ts", true],
  ["./src/", "src/a.ts", true],
  ["src\\a.ts", "src/a.ts", true],
  ["src", "src2/a.ts", false],
  ["src/*.ts", "src/a/b.ts", false],
  ["src/**/*.{ts,js}", "src/.hidden/b.js", true],
  ["packages/*", "packages/a/index.ts", true],
])("%s covers %s: %s", (declared, path, expected) => {
  expect(matchesDeclared(declared, path)).toBe(expected);
});

test.each([
  ["src/a.ts", "./src/a.ts", true],
  ["src/a.ts", "src/b.ts", false],
  ["src/", "src/a.ts", true],
  ["src/*.ts", "src/a.ts", true],
  ["src/*.ts", "src/*.css", false],
  ["src/**/*.ts", "src/auth", true],
  ["src/**/*.ts", "src/auth/style.css", false],
  ["src/**", "test/**", false],
  ["src/a*.ts", "src/*b.ts", true],
  ["{src/a,lib/b}.ts", "src/*.ts", true],
])("%s overlaps %s: %s", (a, b, expected) => {
  expect([declaredOverlap(a, b), declaredOverlap(b, a)]).toEqual([expected, expected]);
});

test("two declarations that cover one file overlap", () => {
  const folders = fc.array(fc.constantFrom("a", "b", "*", "**", "{a,b}"), { maxLength: 3 });
  const declared = fc
    .tuple(folders, fc.constantFrom("", "x.ts", "*.ts", "x.*", "*", "*.{ts,js}"))
    .map(([path, name]) => [...path, name].join("/"));
  const files = ["", "a/", "b/", "a/a/", "a/b/", "b/a/b/"].flatMap((folder) => [
    `${folder}x.ts`,
    `${folder}y.js`,
  ]);
  const property = fc.property(declared, declared, (a, b) => {
    return (
      !files.some((file) => matchesDeclared(a, file) && matchesDeclared(b, file)) || declaredOverlap(a, b)
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("lock files are known by name, in any folder", () => {
  expect(["web/pnpm-lock.yaml", "go.sum", "src/lock.ts"].map(isLockFile)).toEqual([true, true, false]);
});
