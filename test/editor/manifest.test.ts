import fs from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { TOOLS } from "../../src/engine/tools.ts";

const file = new URL("../../package.json", import.meta.url);
const english = JSON.parse(fs.readFileSync(new URL("package.nls.json", file), "utf8"));
const readRaw = (reviver?) => JSON.parse(fs.readFileSync(file, "utf8"), reviver);
/** As an English editor reads it. */
const read = () =>
  readRaw((_, value) =>
    typeof value === "string" && /^%.+%$/.test(value) ? english[value.slice(1, -1)] : value,
  );

test("package.json declares the engine's tools; UPDATE_MANIFEST=1 writes them there", () => {
  const tools = TOOLS.map(({ name, title, description, input }) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input", target: "draft-7" });
    return {
      name: `stepwell_${name}`,
      toolReferenceName: `stepwell_${name}`,
      displayName: `Stepwell: ${title}`,
      userDescription: title,
      modelDescription: description,
      canBeReferencedInPrompt: true,
      when: "isWorkspaceTrusted",
      inputSchema,
    };
  });
  if (process.env.UPDATE_MANIFEST) {
    const manifest = readRaw();
    const placeholder = (key, text) => {
      english[key] = text;
      return `%${key}%`;
    };
    manifest.contributes.languageModelTools = tools.map((tool, index) => ({
      ...tool,
      displayName: placeholder(`tool.${TOOLS[index].name}.name`, tool.displayName),
      userDescription: placeholder(`tool.${TOOLS[index].name}.description`, tool.userDescription),
    }));
    fs.writeFileSync(new URL("package.nls.json", file), `${JSON.stringify(english, null, 2)}\n`);
    fs.writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
  }
  expect(read().contributes.languageModelTools).toEqual(tools);
});

test("no row has more than three inline actions", () => {
  const inline = read().contributes.menus["view/item/context"].filter(({ group }) =>
    group.startsWith("inline"),
  );
  const standings = ["working", "waiting", "interrupted", "paused", "completed", "failed", "cancelled"];
  const rows = [
    ...standings.map((each) => `run ${each} planned`),
    "held",
    "check",
    "phase active",
    "task retry skip undo take-over note started landed checked held",
  ];
  for (const context of rows) {
    const shown = inline.filter(({ when }) =>
      new RegExp(/=~ \/(.*)\//.exec(when)?.[1] ?? "^gate$").test(context),
    );
    expect(shown.length, context).toBeLessThanOrEqual(3);
  }
});

test("a project cannot name a program or a model in its settings", () => {
  const { properties } = read().contributes.configuration;
  for (const name of ["agent", "agentCommand", "model"])
    expect(properties[`stepwell.${name}`].scope).toBe("machine");
});

test("menus, welcome views and the walkthrough name only commands, pages and milestones that exist", () => {
  const { commands, menus, viewsWelcome, walkthroughs } = read().contributes;
  const named = JSON.stringify([menus, viewsWelcome, walkthroughs]).matchAll(
    /(?:"command":"|command:|onCommand:)(stepwell\.\w+)/g,
  );
  const declared = commands.map(({ command }) => command);
  for (const [, command] of named) expect(declared).toContain(command);
  const milestones = fs.readFileSync(new URL("src/vscode/milestones.ts", file), "utf8");
  for (const { media, completionEvents } of walkthroughs[0].steps) {
    expect(fs.existsSync(new URL(media.markdown, file)), media.markdown).toBe(true);
    for (const event of completionEvents.filter((each) => each.startsWith("onContext:")))
      expect(milestones).toContain(`"${event.slice("onContext:".length)}"`);
  }
});
