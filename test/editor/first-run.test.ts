import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageExtension } from "../../scripts/package.js";
import { createRepository } from "../support/repository.ts";
import { startEditor } from "./editor.js";
import { inEditor, programs } from "./suite.js";
import { eventually, workbench } from "./workbench.js";

// An editor of its own, because the walkthrough is ticked by any run that the editor has seen.
inEditor("a user who has just installed the extension", () => {
  test("follows the walkthrough to a delivered example, which outlives a reload", async () => {
    const repository = createRepository();
    onTestFinished(repository.remove);
    const editor = await startEditor({
      ...{ programs, repository, env: { EXAMPLE_DELAY_MS: "0" } },
      vsixes: [await packageExtension(path.join(repository.scratch, "stepwell.vsix"))],
      settings: { "security.workspace.trust.enabled": false },
    });
    onTestFinished(editor.stop);
    const ui = workbench(editor.page);
    onTestFinished(({ task }) => (task.result?.state === "fail" ? ui.screenshot("failure") : undefined));
    const step = (title) => ui.page.locator(".getting-started-step", { hasText: title });
    const ticked = () => ui.page.locator(".getting-started-step:has(.complete) .step-title").allInnerTexts();
    const before = repository.snapshot();

    // In a narrower window the editor leaves the pages out.
    await ui.page.setViewportSize({ width: 1440, height: 800 });
    await ui.showSidebar();
    await ui.page.locator(".sidebar").getByText("walkthrough", { exact: true }).click();
    await ui.webview.getByText("A whole run, with no account").waitFor();
    expect(await ticked()).toEqual([]);
    await ui.screenshot("walkthrough");
    await step("Run the example").getByRole("button", { name: "Try the Example" }).click();
    await ui.lens("Approve").waitFor();
    expect(await ui.page.getByRole("tab", { name: /^Walkthrough/ }).count()).toBe(1);

    await ui.page.reload();
    await ui.row("Run “Checkout”").click();
    await ui.lens("Approve").click();
    await ui.toast("“Checkout” is complete").waitFor();
    await ui.command("Stepwell: Open Walkthrough");
    await eventually(ticked).toEqual(["Run the example", "Approve the plan", "Watch the tasks land"]);
    await ui.inlineAction("Checkout", "Deliver…");
    await ui.choice("Merge into main").click();
    await eventually(ticked).toContain("Review and deliver");
    await eventually(() => ui.spoken("Checkout")).toContain("6/6 · delivered · stepwell-example");
    await ui.screenshot("walkthrough-done");
    expect(repository.snapshot()).toEqual(before);
  }, 300_000);
});
