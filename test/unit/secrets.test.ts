import { expect, test } from "vitest";
import { createRedactor, findSecret, redactDeep, secretValues } from "../../src/host/secrets.ts";

const noise = (length: number): string => "q7Rb2Zk9Lw4Tn6Yc".repeat(10).slice(0, length);
const keyEdge = (edge: string): string => `-----${edge} RSA PRIVATE ${"KEY"}-----`;

test.each([
  ["AWS access key", `${"AK"}IA${"Q7RB2ZK5LW4TN6YC"}`],
  ["AWS secret key", `aws_secret_access_key = ${noise(40)}`],
  ["GitHub token", `${"gh"}p_${noise(36)}`],
  ["GitHub token", `${"github"}_pat_${noise(82)}`],
  ["GitLab token", `${"gl"}pat-${noise(20)}`],
  ["npm token", `${"npm"}_${noise(36)}`],
  ["Slack token", `${"xox"}b-${"1928374650"}-${noise(24)}`],
  ["Stripe live key", `${"sk"}_live_${noise(24)}`],
  ["Anthropic key", `${"sk"}-ant-api03-${noise(90)}`],
  ["OpenAI key", `${"sk"}-proj-${noise(90)}`],
  ["Google key", `${"AI"}za${noise(35)}`],
  ["password in a URL", `postgres://app:${noise(12)}@db.acme.io/app`],
  ["private key", `${keyEdge("BEGIN")}\\n${noise(64)}\\n${keyEdge("END")}`],
])("a %s is found and redacted", (kind, secret) => {
  for (const line of [`const value = "${secret}";`, `\u001b[31m${secret}\u001b[0m`, `"a\\n${secret}"`]) {
    expect(findSecret(line)).toBe(kind);
    expect(createRedactor([])(line)).toContain("[redacted]");
    expect(createRedactor([])(line)).not.toMatch(/q7Rb2Zk/i);
  }
});

test.each([
  `${"AK"}IAIOSFODNN7EXAMPLE`,
  `${"gh"}p_${"x".repeat(36)}`,
  `${"sk"}_test_${noise(24)}`,
  `task-${noise(48)}`,
  `postgres://app:${noise(12)}@localhost:5432/app`,
  `postgres://app:${noise(12)}@db/app`,
  "https://user:password@acme.io",
  `https://user:$\{TOKEN}@acme.io`,
  "https://user:<token>@acme.io",
  "https://acme.io:8080/@scope/name",
  `if (pem.startsWith("${keyEdge("BEGIN")}")) {`,
])("%s is no secret", (line) => {
  expect(findSecret(line)).toBeUndefined();
  expect(createRedactor([])(line)).toBe(line);
});

test("a private key is redacted whole, even one that is cut short", () => {
  const start = `${keyEdge("BEGIN")}\n${noise(64)}\n${noise(64)}`;
  expect(findSecret(keyEdge("BEGIN"))).toBe("private key");
  expect(createRedactor([])(`a\n${start}\nQQ==\n${keyEdge("END")}\nb`)).toBe("a\n[redacted]\nb");
  expect(createRedactor([])(`a\n${start}\nthe end`)).toBe("a\n[redacted]\nthe end");
});

test("a given value is redacted as it is, in JSON and in a URL, and redacting again changes nothing", () => {
  const value = 'p.(a)+"ss/1234';
  const redact = createRedactor([value, `${value}5678`, "", "redact"]);
  const once = redact(`${value}5678 ${JSON.stringify(value)} ?p=${encodeURIComponent(value)}`);
  expect(once).toBe('[redacted] "[redacted]" ?p=[redacted]');
  expect(redact(once)).toBe(once);
});

test("only distinctive values of secret-looking variables are secret", () => {
  const values = secretValues({
    API_TOKEN: noise(20),
    DATABASE_URL: `postgres://app:${noise(12)}@localhost/app`,
    AWS_SECRET_ACCESS_KEY: `/${noise(39)}`,
    DB_PASSWORD: "postgres",
    SSH_AUTH_SOCK: "/run/agent.1234",
    GOOGLE_APPLICATION_CREDENTIALS: "/home/me/key.json",
    GIT_AUTHOR_EMAIL: "someone@acme.io",
    GIT_CONFIG_KEY_0: "core.hooksPath",
    MAX_TOKENS: "100000000000000",
    PWD: "/home/me/project",
    UNSET_SECRET: undefined,
  });
  expect(values).toEqual([noise(20), noise(12), `/${noise(39)}`]);
});

test("redactDeep reaches every string and leaves its input alone", () => {
  const input = { list: ["a hush b", 1, null], inner: { text: "hush", absent: undefined } };
  expect(redactDeep(input, createRedactor(["hush"]))).toEqual({
    list: ["a [redacted] b", 1, null],
    inner: { text: "[redacted]" },
  });
  expect(input.inner.text).toBe("hush");
});

test("megabytes of near misses do not stall the search", () => {
  for (const piece of ["a", "://a:", "sk-", `${keyEdge("BEGIN")} `, " ", "aws_secret_key"]) {
    const text = `${piece.repeat(1_000_000 / piece.length)}!`;
    expect(findSecret(text)).toBeUndefined();
    expect(createRedactor([])(text)).toBe(text);
  }
});
