import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { oneLine, printable } from "../../src/core/text.ts";
import { secretsInFile } from "../../src/host/secret-files.ts";
import { createRedactor } from "../../src/host/secrets.ts";
import { StreamRedactor } from "../../src/host/stream-redactor.ts";
import { folderWith } from "../support/folder.ts";

const KEY = "q7Rb2Zk9Lw4Tn6Yc";
const base64 = (text) => Buffer.from(text).toString("base64");
const wrapped = (text) => base64(text).replace(/.{76}/g, "$&\n");
const fromBase64 = (text) => Buffer.from(text, "base64").toString();
const same = (text) => text;

/** How a program prints text, and how a reader gets it back. */
const ENCODINGS = [
  [same, same],
  [JSON.stringify, same],
  [(text) => JSON.stringify(JSON.stringify(text)), same],
  [(text) => JSON.stringify(text).replaceAll("/", "\\/"), same],
  [encodeURIComponent, same],
  [(text) => new URLSearchParams({ text }).toString(), same],
  [(text) => text.replace(KEY, `\u001b[01;31m\u001b[K${KEY}\u001b[m\u001b[K`), printable],
  [(text) => [...text].join("\0"), printable],
  [base64, fromBase64],
  [(text) => Buffer.from(text).toString("base64url"), fromBase64],
  [wrapped, fromBase64],
];

test("a known value is hidden in every encoding, wherever it stands and however the output is split", () => {
  const mark = fc.constantFrom(...'/+="\\ &<é密$.*(');
  const word = fc.nat(90).map((length) => "word".repeat(30).slice(0, length));
  const cuts = fc.array(fc.nat(400), { maxLength: 12 });
  const property = fc.property(mark, mark, word, word, cuts, (one, other, before, after, at) => {
    const value = `v${one}${KEY}${other}w`;
    const redact = createRedactor([value]);
    for (const [encode, decode] of ENCODINGS) {
      const text = `${encode(`${before}:${value}:${after}`)}\n`;
      expect(decode(text)).toContain(KEY);
      const stream = new StreamRedactor(redact);
      const ends = at.toSorted((a, b) => a - b);
      const written = [0, ...ends].map((cut, index) => stream.push(text.slice(cut, ends[index]))).join("");
      const output = written + stream.end();
      expect(output).toContain("[redacted]");
      expect(decode(output)).not.toContain(KEY);
      expect(redact(output)).toBe(output);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test("text with no secret in it passes unchanged", () => {
  const text = `\u001b[31mred\u001b[0m sk-ant-api03-…\n${wrapped("plain ".repeat(40))}\n`;
  expect(createRedactor([`sk-ant-api03-${KEY}`])(text)).toBe(text);
});

test("a value that was cut short for display is hidden too", () => {
  expect(createRedactor([KEY.repeat(3)])(oneLine(`Use ${KEY.repeat(3)}`, 40))).toBe("Use [redacted]…");
  expect(createRedactor([])(oneLine(`Use ${"gh"}p_${KEY.repeat(3)}`, 36))).toBe("Use [redacted]…");
});

test("a value of 100,000 characters is hidden", () => {
  const value = Array.from({ length: 10_000 }, (_, at) => `k${String(at).padStart(9, "0")}`).join("");
  expect(createRedactor([value])(`a ${value} b`)).toMatch(/^a (\[redacted\])+ b$/);
});

const found = (name, content) => secretsInFile(join(folderWith({ [name]: content }), name));
const edge = (word) => `-----${word} EC PRIVATE ${"KEY"}-----`;

test.each([
  [".env.local", `\ufeffexport API_TOKEN="${KEY}" # mine\r\n`],
  [".env", Buffer.from(`\ufeffAPI_TOKEN=${KEY}\r\n`, "utf16le")],
  ["local.json", `{"name":"shop","stripe":{"apiKey":"${KEY}","retries":3}}`],
  ["local.json", `{\n  // mine\n  "Authorization":\n    "${KEY}"\n}`],
  ["secrets.yml", `db:\n  password: ${KEY} # mine\n`],
  ["secrets.yml", `db:\n  client-secret: |\n    ${KEY}\n  host: db\n`],
  ["database.yml", `url: postgres://app:${KEY}@localhost/app\n`],
  [".npmrc", `//registry.example.invalid/:_authToken=${KEY}\n`],
  [".npmrc", `//registry.example.invalid:4873/:_authToken=${KEY}\n`],
  [".netrc", `machine example.invalid login me password ${KEY}\n`],
  ["gradle.properties", `signing.password = ${KEY}\n`],
  ["settings.xml", `<server><password>${KEY}</password></server>`],
  ["local_settings.py", `SECRET_KEY = '${KEY}'\n`],
  ["master.key", `${KEY}\n`],
  ["tls.pem", `${edge("BEGIN")}\r\n${KEY}\r\n${edge("END")}\r\n`],
])("the secret in %s is found", (name, content) => {
  expect(found(name, content)).toEqual([KEY]);
});

test.each([
  ["keys.json", '[{"key": "ctrl+shift+p", "tokenUrl": "https://example.invalid/oauth"}]'],
  [".npmrc", `//registry.example.invalid/:_authToken=$\{NPM_TOKEN}\n`],
  ["local.js", "const token = readToken(process.env);\n"],
  ["pre-commit", 'token="$(cat .cache/t1)"\n'],
  [".node-version", "20.11.1-nightly\n"],
])("%s holds no secret", (name, content) => {
  expect(found(name, content)).toEqual([]);
});
