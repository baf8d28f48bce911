import { join } from "node:path";
import type { Repository } from "../host/git/repository.ts";
import type { ProjectOptions } from "./api.ts";

export function promptFolders(
  { root }: Repository,
  { settings }: { settings: { subfolder?: string } },
  { resources }: ProjectOptions,
): string[] {
  return [join(root, settings.subfolder ?? "", ".stepwell", "prompts"), join(resources, "prompts")];
}
