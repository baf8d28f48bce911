import { literalPattern, printable } from "../core/text.ts";
import { spellingsOf } from "./spellings.ts";

export type Redact = (text: string) => string;

const REDACTED = "[redacted]";

/** Each starts at a fixed prefix and repeats within bounds, so a search is linear in the text. */
const TOKENS: readonly (readonly [kind: string, pattern: RegExp])[] = [
  ["AWS access key", /(?:AKIA|ASIA)[A-Z2-7]{16}\b/],
  ["GitHub token", /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255}/],
  ["GitLab token", /gl(?:pat|rt|dt|ptt)-[\w-]{20,255}(?:\.\w{2}\.\w{9})?/],
  ["npm token", /npm_[A-Za-z0-9]{36}\b/],
  ["Slack token", /xox[abprs]-\d{8,14}-[A-Za-z0-9-]{16,255}|xapp-\d-[A-Z0-9]{8,14}-[A-Za-z0-9-]{16,255}/],
  ["Slack webhook", /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/\w{24}/],
  ["Stripe live key", /[sr]k_live_[A-Za-z0-9]{24,255}/],
  ["Anthropic key", /sk-ant-[a-z]{2,8}\d\d-[\w-]{32,255}/],
  ["OpenAI key", /sk-(?:proj|svcacct|admin)-[\w-]{40,255}|sk-[A-Za-z0-9]{48}\b/],
  ["Google key", /AIza[\w-]{35}(?![\w-])|GOCSPX-[\w-]{28}/],
];
/** A token may follow a colour code or an escaped line break, where `\b` sees no boundary. */
const BOUNDARY = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt]|\[[\d;]{0,16}m)`;
const TOKEN_SOURCE = TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|");
const TOKEN = new RegExp(TOKEN_SOURCE, "g");
const AT_BOUNDARY = new RegExp(BOUNDARY, "y");
const AWS_SECRET =
  /(aws_?secret_?(?:access_?)?key["']?\s{0,8}[:=]\s{0,8}["']?)([A-Za-z0-9/+]{40})(?![\w/+])/gi;
const URL_PASSWORD = /(:\/\/[^\s:/@"'`]{0,128}:)([^\s/@"'`]{1,256})(?=@([\w.-]{1,255}))/g;

const KEY_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----";
const KEY_BEGIN = `-----BEGIN ${KEY_LABEL}`;
/** Code that only names the header, to parse a key, has a quote after it and no key. */
const KEY_START = new RegExp(
  String.raw`${KEY_BEGIN}(?:\s*$|(?:\\[rn]|\s){1,8}[A-Za-z0-9+/]{40}|\\n["']\s*\+?$)`,
);
export const LONGEST_KEY = 16_384;
const KEY_BLOCK = new RegExp(
  String.raw`${KEY_BEGIN}(?:(?:(?!-----BEGIN )[^]){0,${LONGEST_KEY}}?-----END ${KEY_LABEL}|(?:(?:\\[rn]|\s){1,16}[A-Za-z0-9+/=]{16,4096}){1,256})`,
  "g",
);
const KEY_EDGE = new RegExp(`-----(BEGIN|END) ${KEY_LABEL}`, "g");

/** As `base64` and `openssl` wrap it, which can put a line break inside a value. */
const BASE64_LINE = String.raw`[A-Za-z0-9+/]{60,76}\r?\n`;
const WRAPPED_LINE = new RegExp(`^${BASE64_LINE}$`);
const WRAPPED_BASE64 = new RegExp(`^(?:${BASE64_LINE}){1,4096}[A-Za-z0-9+/=]{1,76}$`, "gm");
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const HIDDEN_MARK = /[\u0000\u001b]/;
/** Longer than the prefix that all of a provider's keys share, which documents quote. */
const SHORTEST_CLIPPED = 16;
const CLIPPED_TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|[sr]k_live_|sk-ant-|sk-proj-|AIza)[\w-]{16,255}(?=…)/g;

const PLACEHOLDER =
  /example|placeholder|redacted|changeme|dummy|sample|your[_-]|[_-]here|x{6}|0{8}|\*{3}|\.{3}/i;
const STOCK_PASSWORD =
  /^(?:(?:my|the|some|your|db|test|fake|super|top)?[_-]?(?:pass(?:wo?r?d)?|pwd?|secret|token|key)[_-]?\d{0,4}|p(?:@|%40)ssw[o0]rd|postgres|mysql|root|admin|guest|test|user|hunter2|x-oauth-basic|.{1,5})$/i;
const INTERPOLATED = /^[$%:]\D|[{}<>[\]()]|^[A-Z_]+$/;
/** A name with no dot is a service of a compose file or a CI job. */
const LOCAL_HOST =
  /^(?:[^.]+|127\.[\d.]+|0\.0\.0\.0)$|(?:^|\.)(?:localhost|local|test|invalid|example|example\.\w+|docker\.internal)$/i;

/** The kind of secret that a line holds. A finding refuses a task's work, so a doubtful case is none. */
export function findSecret(line: string): string | undefined {
  if (KEY_START.test(line)) return "private key";
  for (const match of line.matchAll(TOKEN)) {
    if (isToken(match[0], line, match.index)) return TOKENS[match.slice(1).findIndex(Boolean)]?.[0];
  }
  for (const [, , key = ""] of line.matchAll(AWS_SECRET)) {
    if (!PLACEHOLDER.test(key)) return "AWS secret key";
  }
  for (const [, , password = "", host = ""] of line.matchAll(URL_PASSWORD)) {
    if (isPassword(password) && !LOCAL_HOST.test(host)) return "password in a URL";
  }
  return undefined;
}

function isToken(token: string, text: string, index: number): boolean {
  AT_BOUNDARY.lastIndex = index;
  return AT_BOUNDARY.test(text) && !PLACEHOLDER.test(token);
}

function isPassword(text: string): boolean {
  return !PLACEHOLDER.test(text) && !STOCK_PASSWORD.test(text) && !INTERPOLATED.test(text);
}

export function createRedactor(values: Iterable<string>): Redact {
  // Longest first, so that a value that contains another is hidden whole.
  const literals = [...new Set([...values].flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  // The mark matches as itself, so that redacting twice changes nothing.
  const literal = anyOf([REDACTED, ...literals]);
  const asWritten: Redact = (text) => {
    const rest = text.replace(KEY_BLOCK, REDACTED).replace(literal, REDACTED);
    return rest
      .replace(TOKEN, (token, ...groups) => (isToken(token, rest, groups[TOKENS.length]) ? REDACTED : token))
      .replace(AWS_SECRET, (whole, name, key) => (PLACEHOLDER.test(key) ? whole : name + REDACTED))
      .replace(URL_PASSWORD, (whole, user, password, host) =>
        isPassword(password) && !LOCAL_HOST.test(host) ? user + REDACTED : whole,
      );
  };
  const unwrapped = (block: string): string => {
    const decoded = Buffer.from(block, "base64").toString();
    return asWritten(decoded) === decoded ? block : REDACTED;
  };
  /** `grep --color` puts codes inside a value, and they are dropped wherever the line is shown. */
  const uncoloured = (line: string): string => {
    const plain = printable(line);
    const redacted = plain === line ? plain : asWritten(plain);
    return redacted === plain ? line : redacted;
  };
  const unclipped = clippedAmong(literals);
  return (text) => {
    const rest = asWritten(text.replace(WRAPPED_BASE64, unwrapped));
    const plain = HIDDEN_MARK.test(rest) ? rest.replace(/[^\n]+/g, uncoloured) : rest;
    return plain.includes("…") ? unclipped(plain) : plain;
  };
}

function anyOf(literals: string[]): RegExp {
  return new RegExp(literals.map(literalPattern).join("|"), "g");
}

/** Hides the start of a value that was cut short with "…", as a title or a tool's name is. */
function clippedAmong(literals: string[]): Redact {
  const long = literals.filter((literal) => literal.length > SHORTEST_CLIPPED);
  const starts = anyOf([REDACTED, ...long.map((literal) => literal.slice(0, SHORTEST_CLIPPED))]);
  const ending = (part: string): string => {
    if (part.length < SHORTEST_CLIPPED) return part;
    for (const { index } of part.matchAll(starts)) {
      const rest = part.slice(index);
      if (long.some((literal) => literal.startsWith(rest))) return part.slice(0, index) + REDACTED;
    }
    return part;
  };
  return (text) =>
    text
      .replace(CLIPPED_TOKEN, (token) => (PLACEHOLDER.test(token) ? token : REDACTED))
      .split("…")
      .map((part, at, parts) => (at < parts.length - 1 ? ending(part) : part))
      .join("…");
}

/** Where the lines begin that end the text and may be the first part of wrapped base64. */
export function openBase64At(lines: string): number {
  let at = lines.length;
  while (at > 1 && lines.length - at < LONGEST_KEY) {
    const start = lines.lastIndexOf("\n", at - 2) + 1;
    if (!WRAPPED_LINE.test(lines.slice(start, at))) break;
    at = start;
  }
  return at;
}

/** Where a private key begins that has not ended yet, or -1. A stream must hold back from there. */
export function openKeyAt(text: string): number {
  const last = [...text.matchAll(KEY_EDGE)].at(-1);
  return last?.[1] === "BEGIN" ? last.index : -1;
}

const SECRET_NAME =
  /SECRET|TOKEN(?!S|IZ)|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|SALT|COOKIE)(?:_|$)|_PWD$/i;
const NAMES_SOMETHING_ELSE =
  /_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|HEADER|HOST|DOMAIN|URL|URI|ENDPOINT|PROVIDER|ALGORITHM|TTL|ID|USER|USERNAME)$|^GIT_CONFIG_KEY_|PUBLIC_KEY|PUBLISHABLE/i;
const PATH = /^(?:~|\.{1,2})[\\/]|^[A-Za-z]:[\\/]|^(?:\/[\w.@ -]+)+\/?$/;
const WORDS = /^(?:[A-Za-z][a-z]{0,13}(?:[ _.-][a-z]{1,13})?|[A-Z]{1,14}|\d{1,11})$/;

/** The values to hide, from an environment or a parsed `.env` file. */
export function secretValues(env: Record<string, string | undefined>): string[] {
  const values = new Set<string>();
  for (const [name, value = ""] of Object.entries(env)) {
    const candidates = [...value.matchAll(URL_PASSWORD)].map(([, , password = ""]) => password);
    if (SECRET_NAME.test(name) && !NAMES_SOMETHING_ELSE.test(name)) candidates.push(value.trim());
    for (const candidate of candidates) if (isDistinctive(candidate)) values.add(candidate);
  }
  return [...values];
}

/** Hiding an ordinary word or a path would garble every log and plan that mentions it. */
function isDistinctive(value: string): boolean {
  if (value.length < 8 || (value.length < 16 && WORDS.test(value))) return false;
  const isBase64 = /^[A-Za-z0-9+/]{32,}$/.test(value) && /\d/.test(value) && /[A-Z]/.test(value);
  return isBase64 || !PATH.test(value);
}

/** A copy of plain data with every string value redacted. */
export function redactDeep<T>(value: T, redact: Redact): T {
  if (typeof value === "string") return redact(value) as T;
  if (Array.isArray(value)) return value.map((item) => redactDeep(item, redact)) as T;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactDeep(item, redact)])) as T;
}
