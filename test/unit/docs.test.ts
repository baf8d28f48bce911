import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { guides } from "../../src/cli/guides.ts";
import { buildProgram } from "../../src/cli/program.ts";

const root = path.resolve(import.meta.dirname, "../..");
const docs = fs.readdirSync(path.join(root, "docs"), { recursive: true, encoding: "utf8" });
const PAGES = ["README.md", ...docs.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)];
const program = buildProgram(() => {});

const tokensOf = (page) => new MarkdownIt().parse(fs.readFileSync(path.resolve(root, page), "utf8"), {});
const inlineIn = (page) => tokensOf(page).flatMap((token) => token.children ?? []);
const flagsOf = (command) => command.options.flatMap(({ long, short }) => [long, short].filter(Boolean));

/** As GitHub makes them. */
function anchorsOf(page) {
  return tokensOf(page)
    .filter((_, index, all) => all[index - 1]?.type === "heading_open")
    .map(({ children }) => children.map(({ content }) => content).join(""))
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-"),
    );
}

test.for(PAGES)("the relative links in %s resolve", (page) => {
  const links = inlineIn(page).flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
  const broken = links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [file, anchor] = decodeURI(link).split("#");
    const target = path.resolve(root, file ? path.join(path.dirname(page), file) : page);
    return !fs.existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("docs/cli.md has every command and option, and no option that does not exist", () => {
  const spans = inlineIn("docs/cli.md")
    .filter(({ type }) => type === "code_inline")
    .map(({ content }) => content);
  const commands = spans.map((span) => span.split(" ")[0]);
  expect(program.commands.map((each) => each.name()).filter((name) => !commands.includes(name))).toEqual([]);
  const documented = new Set(spans.flatMap((span) => span.match(/(?<![\w-])--?[a-z][\w-]*/gi) ?? []));
  const real = new Set([program, ...program.commands].flatMap(flagsOf));
  expect(documented).toEqual(real);
});

test("every command has examples in its help", () => {
  expect(Object.keys(guides()).sort()).toEqual(program.commands.map((each) => each.name()).sort());
});

test("the commands that the manual and the help show exist, with their options", () => {
  const inPages = PAGES.flatMap((page) => [...tokensOf(page), ...inlineIn(page)])
    .filter(({ type, info }) => type === "code_inline" || info === "sh")
    .flatMap(({ content }) => content.match(/(?<=^|[ (])stepwell [a-z][^\n#|;)]*/gm) ?? []);
  const inHelp = Object.values(guides()).flatMap(({ examples }) =>
    examples.map(([line]) => /stepwell [^)]*/.exec(line.startsWith("cd") ? line : `stepwell ${line}`)[0]),
  );
  expect(inPages.length).toBeGreaterThan(50);
  const wrong = [...inPages, ...inHelp].filter((line) => {
    const [, name, ...words] = line.replace(/"[^"]*"/g, "").split(/[\s[\]]+/);
    // These parse their own arguments.
    if (["help", "runtime-state", "task-orchestrator-adapter"].includes(name)) return false;
    const command = program.commands.find((each) => each.name() === name);
    return (
      !command ||
      words.some((word) => /^--?[a-z]/i.test(word) && ![...flagsOf(command), "--help"].includes(word))
    );
  });
  expect(wrong).toEqual([]);
});

test("the tests that docs/architecture.md cites for its invariants exist", () => {
  const page = fs.readFileSync(path.join(root, "docs/architecture.md"), "utf8");
  const cells = [...page.matchAll(/^\| \d+ +\|.*\|(.*)\|$/gm)].map(([, cell]) => cell);
  expect(cells).toHaveLength(10);
  const missing = [...cells.join().matchAll(/`(.+?)`(?:: "(.+?)…")?/g)].filter(([, name, title]) => {
    const file = [".test.ts", ".ts"].map((end) => path.join(root, "test", name + end)).find(fs.existsSync);
    return !file || (title && !fs.readFileSync(file, "utf8").includes(`"${title}`));
  });
  expect(missing.map(([cited]) => cited)).toEqual([]);
});
