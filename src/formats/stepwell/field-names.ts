import leven from "leven";
import type { Line } from "../markdown.ts";

/** Each field, with its Chinese names and the other English names that people give it. */
const FIELDS = {
  requires:
    "依赖|依賴|前置|require|required|depends|depends on|depend on|dependency|dependencies|deps|after|needs|blocked by|prerequisite|prerequisites",
  files: "文件|檔案|file|paths|path|touches",
  verify: "验证|驗證|verification|verifies|check|checks|test|tests|validate|validation",
  level: "级别|等级|等級|risk",
  size: "大小|规模|effort",
  covers: "覆盖|覆蓋|cover|requirement|requirements",
  research: "研究|调研",
  with: "",
  optional: "可选|可選",
  done: "完成|已完成|completed|complete|status",
} as const;

export type FieldName = keyof typeof FIELDS;

export interface FieldLine {
  name: FieldName;
  written: string;
  value: string;
  spelling: "exact" | "alias" | "typo";
}

const NAMES = Object.keys(FIELDS) as FieldName[];
const BY_NAME = new Map(
  NAMES.flatMap((name) =>
    [name, ...FIELDS[name].split("|")].map((each): [string, FieldName] => [each, name]),
  ),
);
const FIELD = /^([*_`]{0,2})(\p{L}[\p{L} _-]{0,20}?)([*_`]{0,2})\s{0,8}[:：=]/u;
const NO_COLON = /^(requires|depends on)\s+(?=(?:phase |task |T)?\d)/i;

export function readFieldLine(line: Line): FieldLine | undefined {
  if ((line.kind !== "item" && line.kind !== "text") || line.mark !== undefined) return undefined;
  const match = FIELD.exec(line.text);
  if (!match) {
    const [start, written] = NO_COLON.exec(line.text) ?? [];
    if (!start || !written) return undefined;
    return { name: "requires", written, value: line.text.slice(start.length), spelling: "alias" };
  }
  const [start, opener = "", written = "", closer] = match;
  const rest = line.text.slice(start.length);
  // In "**files:** a" the emphasis ends after the colon.
  const value = (!closer && rest.startsWith(opener) ? rest.slice(opener.length) : rest).trim();
  const key = written.replace(/(?<=[a-z])(?=On$|By$)|[_-]/g, " ").toLowerCase();
  const name = BY_NAME.get(key);
  if (name)
    return { name, written, value, spelling: name === key || /\P{ASCII}/u.test(key) ? "exact" : "alias" };
  const near = [...NAMES, "depends on", "dependencies"].find((each) => isTypo(key, each));
  return near ? { name: BY_NAME.get(near) ?? "requires", written, value, spelling: "typo" } : undefined;
}

function isTypo(written: string, name: string): boolean {
  if (written[0] !== name[0]) return false;
  const letters = (word: string): string => [...word].sort().join("");
  return leven(written, name) <= (name.length > 6 ? 2 : 1) || letters(written) === letters(name);
}
