// Figures for the docs. They depend on the machine, so they are printed and never asserted.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Runs in the extension host: the processor time between two beats is as long as anything kept it busy. */
function probe(file) {
  let last = process.threadCpuUsage();
  setInterval(() => {
    const { user, system } = process.threadCpuUsage(last);
    if (user + system > 1000) require("node:fs").appendFileSync(file, `${(user + system) / 1000}\n`);
    last = process.threadCpuUsage();
  }, 1);
}

/** Opens each run's page three times. `open` resolves once the run is chosen. */
export async function measurePages({ ui, repository, titles, open }) {
  const extensions = path.join(repository.scratch, "extensions");
  const installed = fs.readdirSync(extensions).find((name) => name.startsWith("stepwell."));
  const beats = path.join(repository.scratch, "beats");
  fs.appendFileSync(
    path.join(extensions, installed, "dist/extension.cjs"),
    `;(${probe})(${JSON.stringify(beats)})`,
  );
  await ui.page.reload();
  await ui.showSidebar();
  await ui.row(titles[0]).waitFor();
  for (const title of [...titles, ...titles, ...titles]) {
    await ui.tidy();
    await sleep(1000);
    fs.writeFileSync(beats, "");
    const since = await open(title);
    await ui.webview.getByRole("heading", { name: title }).waitFor();
    await sleep(1000);
    const painted = await ui.webview.locator("body").evaluate(
      () =>
        new Promise((resolve) =>
          new PerformanceObserver((list) => {
            for (const entry of list.getEntriesByName("first-contentful-paint"))
              resolve(performance.timeOrigin + entry.startTime);
          }).observe({ type: "paint", buffered: true }),
        ),
    );
    const longest = Math.max(...fs.readFileSync(beats, "utf8").split("\n").map(Number));
    console.log(
      `${title}: painted after ${Math.round(painted - since)} ms; longest turn of the host ${Math.round(longest)} ms`,
    );
  }
}
