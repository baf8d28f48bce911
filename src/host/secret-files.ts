// Finds the values to hide in a file of local settings, whatever its format.
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { parseEnv } from "node:util";
import { secretValues } from "./secrets.ts";

export const LARGEST_SETTINGS_FILE = 2 ** 20;

const QUOTED = String.raw`"((?:[^"\\\n]|\\.){1,16384})"|'([^'\n]{1,16384})'`;
const NAME = String.raw`(?<![\w.-])([\w.-]{1,128})`;
/** JSON, YAML, TOML, INI, .npmrc, properties, an XML attribute, or a constant in code. */
const QUOTED_SETTING = new RegExp(String.raw`${NAME}["']?[ \t]{0,40}(?:=>|[:=])\s{0,40}(?:${QUOTED})`, "g");
/** It starts a line, or in .npmrc follows the registry's address. */
const BARE_SETTING =
  /^[ \t-]{0,80}(?:export |\/\/\S{1,200}:(?=_))?([\w.-]{1,128})[ \t]{0,40}[:=][ \t]{0,40}([^\s"'].*)/gm;
const YAML_BLOCK = /^( {0,80})([\w.-]{1,128}): [|>][+-]?\n((?:\1 .*\n?){1,400})/gm;
const XML_ELEMENT = /<([\w.-]{1,128})>([^<]{1,16384})<\//g;
const NETRC = /\b(password)[ \t]+(\S+)/g;
const PRIVATE_KEY = /PRIVATE KEY(?: BLOCK)?-----\n((?:[A-Za-z0-9+/=]{16,4096}\n){1,256})/g;
/** There an unquoted value is an expression. */
const CODE = /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kts?|cs|exs?|md)$/i;
const REFERENCE = /^\$[\w{(]|^<.*>$|\$\{|\{\{|<%/;

export function secretsInFile(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_SETTINGS_FILE) return [];
  const bytes = readFileSync(path);
  // As PowerShell writes a file.
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
  return text.includes("\0") ? [] : secretsInText(basename(path), text.replace(/^\ufeff|\r/g, ""));
}

function secretsInText(file: string, text: string): string[] {
  const dotenv = /env|vars/i.test(file) ? secretValues(parseEnv(text) as NodeJS.ProcessEnv) : [];
  // A bare "key" names any entry of a map, unless its value looks random.
  const named = [...settingsIn(file, text)]
    .filter(([name, value]) => !REFERENCE.test(value) && (name !== "key" || /\d\D+\d/.test(value)))
    .flatMap(([name, value]) => secretValues({ [asVariable(name)]: value }));
  const keys = Array.from(text.matchAll(PRIVATE_KEY), ([, body = ""]) => body.trim());
  return [...new Set([...dotenv, ...named, ...keys, ...secretValues({ URLS: text })])];
}

function* settingsIn(file: string, text: string): Generator<[name: string, value: string]> {
  for (const [, name = "", double, single = ""] of text.matchAll(QUOTED_SETTING))
    yield [name, double === undefined ? single : unescaped(double)];
  if (CODE.test(file)) return;
  for (const [, name = "", value = ""] of text.matchAll(BARE_SETTING))
    if (!/^[{[|>]/.test(value)) yield [name, value.split(/\s#/)[0] ?? ""];
  for (const [, , name = "", value = ""] of text.matchAll(YAML_BLOCK)) yield [name, value];
  for (const [, name = "", value = ""] of text.matchAll(XML_ELEMENT)) yield [name, value];
  if (/netrc$/.test(file)) for (const [, name = "", value = ""] of text.matchAll(NETRC)) yield [name, value];
  // The whole file is the secret, as Rails' master.key is.
  if (/^[\w+/.-]+={0,2}$/.test(text.trim())) yield [file.replace(/\.txt$/, ""), text];
}

function unescaped(quoted: string): string {
  try {
    return JSON.parse(`"${quoted}"`);
  } catch {
    return quoted;
  }
}

/** `apiKey`, `api-key` and `api.key` become `api_key`. */
function asVariable(name: string): string {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, "_").replace(/authorization$/i, "AUTH");
}
