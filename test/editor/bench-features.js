// `npm run bench features`, in the editor: from a person's last click until the result is in sight.
import { setTimeout as sleep } from "node:timers/promises";
import { withEditor } from "./bench-editor.js";

/** For the editor's own start-up, and its work on what was last opened. */
const SETTLING_MS = 3000;

const approval = (page) => page.locator(".editor-instance[aria-label^=Approval] .view-line");

function inEditor({ repository, agentCommand }, time, use) {
  return withEditor(repository, { "stepwell.agentCommand": agentCommand }, async (editor) => {
    const { page, command, find, longestStall } = editor;
    await page
      .getByRole("treeitem", { name: /^Bench/ })
      .first()
      .waitFor();
    /** Playwright's own waiting backs off to half a second. */
    const appears = async (thing) => {
      const deadline = Date.now() + 120_000;
      while (!(await thing.first().isVisible())) {
        if (Date.now() > deadline) throw new Error(`${thing} did not appear.`);
        await sleep(20);
      }
    };
    /** `reach` leads from the command to its last click. */
    const timeCommand = async (feature, title, result, reach) => {
      await command("View: Close All Editors");
      await command("Notifications: Clear All Notifications");
      await sleep(SETTLING_MS);
      const entry = await find(`Stepwell: ${title}`);
      const last = reach ? await entry.click().then(reach) : entry;
      await last.hover();
      const began = Date.now();
      await time(
        feature,
        () => last.click().then(() => (typeof result === "function" ? result() : appears(result))),
        () => longestStall(began),
      );
    };
    await use({ ...editor, appears, timeCommand });
  });
}

export const throughEditor = {
  read: (trial, list, time) =>
    inEditor(trial, time, async ({ page, choice, appears, timeCommand }) => {
      const webview = page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
      const heading = webview.getByRole("heading", { name: "Bench" });
      await timeCommand("log", "Show Log", async () => {
        await appears(choice("History"));
        await choice("History").click();
        await appears(page.locator(".editor-instance .view-line"));
      });
      await timeCommand("report", "Show Report", async () => {
        await appears(page.locator(".tab", { hasText: "report.md" }));
        const isPreview = await page.locator(".tab", { hasText: "Preview" }).isVisible();
        await appears(
          isPreview ? heading : page.locator(".editor-instance .view-line", { hasText: "Bench" }),
        );
      });
      await timeCommand("page", "Open Run Page", heading);
      await timeCommand("import", "Run Plan…", approval(page), () => choice(list));
    }),

  finish: (trial, undone, time) =>
    inEditor(trial, time, async ({ page, choice, timeCommand }) => {
      const toast = (hasText) => page.locator(".notification-toast", { hasText });
      await timeCommand(
        "diff",
        "Show Diff",
        page.locator(".editor-instance .view-line", { hasText: "Task" }),
        () => choice("The whole run"),
      );
      await timeCommand("undo", "Undo Task", undone, async () => {
        await choice("1.1 Write").click();
        return page.getByRole("button", { name: "Undo Task", exact: true });
      });
      await timeCommand("open", "Open Result", page.locator(".part.panel .xterm"), () =>
        choice("In a terminal"),
      );
      await page.locator(".statusbar").click({ position: { x: 600, y: 10 } });
      trial.moveBase();
      await timeCommand("deliver", "Deliver…", toast("Clean Up"), () => choice("Merge into main"));
      await timeCommand("clean", "Clean Up", toast("Removed"));
      await timeCommand("scan", "Quick Task…", approval(page), async () => {
        await page.locator(".quick-input-title", { hasText: "Quick Task" }).waitFor();
        await page.keyboard.type("Add a greeting");
        return { hover() {}, click: () => page.keyboard.press("Enter") };
      });
    }),
};
