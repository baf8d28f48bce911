import path from "node:path";
import { onTestFinished, test } from "vitest";
import { packageExtension } from "../../scripts/package.js";
import { createRepository } from "../support/repository.ts";
import { startEditor } from "./editor.js";
import { inEditor, programs } from "./suite.js";
import { eventually, workbench } from "./workbench.js";

inEditor("an editor whose language is zh-cn", () => {
  test("shows the manifest, the walkthrough, the example's gate, the sidebar and the run page in Chinese", async () => {
    const repository = createRepository();
    onTestFinished(repository.remove);
    // The least that counts as an installed language pack. It translates none of the editor's own words.
    const words = path.join(repository.scratch, "main.i18n.json");
    const packs = {
      "zh-cn": {
        hash: "test",
        extensions: [{ extensionIdentifier: { id: "test.pack" } }],
        translations: { vscode: words },
      },
    };
    repository.write({ [words]: '{ "contents": {} }', "../data/languagepacks.json": JSON.stringify(packs) });
    const vsix = await packageExtension(path.join(repository.scratch, "stepwell.vsix"));
    const editor = await startEditor({
      ...{
        programs,
        repository,
        vsixes: [vsix],
        args: ["--locale", "zh-cn"],
        env: { EXAMPLE_DELAY_MS: "0" },
      },
      settings: { "security.workspace.trust.enabled": false },
    });
    onTestFinished(editor.stop);
    const ui = workbench(editor.page);
    onTestFinished(({ task }) => (task.result?.state === "fail" ? ui.screenshot("failure") : undefined));

    await ui.page.setViewportSize({ width: 1440, height: 800 });
    await ui.showSidebar();
    await ui.page.locator(".sidebar").getByText("演练", { exact: true }).click();
    await ui.webview.getByText("无需账号，完整运行一次").waitFor();
    await ui.screenshot("zh-walkthrough");
    await ui.page.locator(".getting-started-step").getByRole("button", { name: "试用示例" }).click();
    await ui.lens("批准").waitFor();
    await eventually(() => ui.status.innerText()).toContain("0/6 · 1 项待确认");
    await eventually(() => ui.spoken("1.1 格式化金额")).toContain("未开始");
    // The editor would box Chinese punctuation as look-alikes of ASCII.
    await eventually(() => ui.page.locator(".unicode-highlight").count()).toBe(0);
    await ui.screenshot("zh-gate");

    await ui.command("Stepwell: 打开运行页面");
    await ui.webview.getByText("1 项等你确认").waitFor();
    await ui.webview.getByRole("option", { name: /1\.1.*格式化金额/ }).click();
    const specification = ui.webview.locator(".pane section", { hasText: "任务说明" });
    await eventually(() => specification.locator("code").allInnerTexts()).toEqual([
      "formatMoney(1205)",
      "$12.05",
    ]);
    await ui.screenshot("zh-page");
  }, 300_000);
});
