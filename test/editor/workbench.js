import path from "node:path";
import { expect } from "vitest";

/** Retries until the assertion holds. Its limit is there only to end a test that has failed. */
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });

/** What a person sees and does in the editor. Every method waits for what it needs. */
export function workbench(page) {
  const row = (text) => page.locator('.sidebar [role="treeitem"]').filter({ hasText: text }).first();
  const toast = (text) => page.locator(".notification-toast").filter({ hasText: text }).first();
  const choice = (text) =>
    page.locator(".quick-input-list .monaco-list-row").filter({ hasText: text }).first();
  const input = page.locator(".quick-input-box input");

  // Whatever takes the focus closes the palette, hence the retry.
  const command = async (title) => {
    await eventually(async () => {
      await page.keyboard.press("F1");
      await input.fill(`>${title}`, { timeout: 3000 });
      await choice(title).hover({ timeout: 3000 });
      return true;
    }).toBe(true);
    await choice(title).click();
  };

  return {
    page,
    row,
    toast,
    choice,
    command,
    status: page.locator('[id="stepwell.stepwell.status"]'),
    badge: page.locator('.activitybar a[aria-label^="Stepwell"] ~ .badge'),
    showSidebar: async () => {
      const icon = page.locator('.activitybar a[aria-label^="Stepwell"]');
      if (!(await icon.locator("..").getAttribute("class")).includes("checked")) await icon.click();
    },
    /** What a screen reader says of a row: its label, its state and its note. */
    spoken: (text) => row(text).getAttribute("aria-label"),
    /** A row that is drawn again between the hover and the click hides its actions, hence the retry. */
    inlineAction: (text, action) =>
      eventually(async () => {
        await row(text).hover();
        await row(text).getByRole("button", { name: action }).click({ timeout: 3000 });
        return true;
      }).toBe(true),
    async menuAction(text, action) {
      await row(text).click({ button: "right", position: { x: 80, y: 10 } });
      // A menu ignores clicks for a moment after it opens, but not keys.
      await page.getByRole("menuitem", { name: action }).hover();
      await page.keyboard.press("Enter");
    },
    confirm: (button) => page.locator(".monaco-dialog-box").getByRole("button", { name: button }).click(),
    async type(title, text) {
      await page.locator(".quick-input-title").filter({ hasText: title }).waitFor();
      await page.locator(".quick-input-message").waitFor();
      await input.fill(text);
      await input.press("Enter");
    },
    /** The lines in sight in the active editor. */
    async editorText() {
      const texts = await page.locator(".editor-instance .view-lines").allInnerTexts();
      return texts.join("\n").replaceAll("\u00a0", " ");
    },
    async tidy() {
      await page.keyboard.press("Escape");
      await command("Notifications: Clear All Notifications");
      await command("View: Close All Editors");
    },
    /** Set STEPWELL_SCREENSHOTS to a folder to see what the tests saw. */
    async screenshot(name) {
      const folder = process.env.STEPWELL_SCREENSHOTS;
      if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`) });
    },
  };
}
