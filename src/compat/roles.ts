// Who works next in ai-spec-auto's main flow.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { checked, type RunState } from "./schemas.ts";
import { readJson } from "./store.ts";

export const MAIN_FLOW = "prd-to-delivery";

const IMPLEMENTERS = new Map([
  ["springboot", "backend-implementer"],
  ["node-tooling", "tooling-implementer"],
]);

const names = z.array(z.string()).nullish();
const manifestSchema = z.object({ profile: z.string().nullish() });
const registrySchema = z.object({
  profiles: z
    .record(z.string(), z.object({ implementation_role: z.string().nullish(), aliases: names }))
    .nullish(),
});

async function readIfThere<Schema extends z.ZodType>(schema: Schema, path: string): Promise<z.infer<Schema>> {
  return checked(schema, existsSync(path) ? await readJson(path) : {}, path);
}

/** The role that implements in this project, by its profile. */
export async function implementerOf(target: string): Promise<string> {
  const { profile } = await readIfThere(manifestSchema, join(target, ".ai-spec", "manifest.json"));
  const { profiles } = await readIfThere(
    registrySchema,
    join(target, ".agents", "registry", "profiles.json"),
  );
  const [name, entry] =
    Object.entries(profiles ?? {}).find(([id, { aliases }]) =>
      [id, ...(aliases ?? [])].includes(profile ?? ""),
    ) ?? [];
  return entry?.implementation_role || IMPLEMENTERS.get(name ?? profile ?? "") || "frontend-implementer";
}

/** Where the run goes on after a gate that names no role. */
export function followingRole(state: RunState, implementer: string): string | null {
  const flow = ["requirement-analyst", implementer, "code-guardian", "archive-change"];
  const placeOf = (role: string | null | undefined): number =>
    role?.endsWith("-implementer") ? 1 : flow.indexOf(role ?? "");
  const current = state.current_role ?? null;
  const named = state.anchor?.stage?.next_role;
  // The anchor keeps its next role until another is given, so that role may have had its turn.
  const isPast = named === current || (placeOf(named) >= 0 && placeOf(named) <= placeOf(current));
  if (named && !isPast) return named;
  const hinted = state.flow?.id === MAIN_FLOW && placeOf(current) >= 0 && flow[placeOf(current) + 1];
  return hinted || current;
}
