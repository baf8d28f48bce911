import type { Findings, Folder } from "./folder.ts";
import { MAKEFILES } from "./paths.ts";

/** `more` says that includes, variables or patterns may define further targets. */
export async function makeTargets(
  folder: Folder,
): Promise<{ names: Set<string>; more: boolean } | undefined> {
  const [name] = await folder.existing(MAKEFILES);
  if (!name) return undefined;
  const text = await folder.text(name);
  const names = [...text.matchAll(/^([^\s:=#][^:=#\n]*):(?!:{0,2}=)/gm)].flatMap(([, rule = ""]) =>
    rule.trim().split(/\s+/),
  );
  const more =
    /^ *(?:-?s?include\s|\$[({]|\.DEFAULT *:)/m.test(text) ||
    names.some((each) => /^%$|\$|^[^.%/]+%$/.test(each));
  return { names: new Set(names), more };
}

export async function detectMake(folder: Folder): Promise<Findings | undefined> {
  const names = (await makeTargets(folder))?.names;
  if (!names) return undefined;
  const targets = ["lint", names.has("test") ? "test" : "check"].filter((target) => names.has(target));
  return { checks: targets.map((target) => ({ command: `make ${target}` })) };
}
