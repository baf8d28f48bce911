// An extension that shares Stepwell's host, and writes down each time that the host kept a timer waiting,
// and how long Stepwell took to activate.
const fs = require("node:fs");

const TICK_MS = 4;
const NOTABLE_MS = 10;

/** From the editor's own marks: loading the code, and running `activate`. */
function noteActivation() {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (name) =>
    marks.find((mark) => mark.name === `code/extHost/${name}/stepwell.stepwell`)?.startTime;
  const took = (what) => at(`did${what}`) - at(`will${what}`);
  const ms = took("LoadExtensionCode") + took("ActivateExtension");
  if (Number.isNaN(ms)) setTimeout(noteActivation, 100);
  else fs.appendFileSync(process.env.ACTIVATIONS, `${ms}\n`);
}

exports.activate = () => {
  noteActivation();
  let last = performance.now();
  setInterval(() => {
    const ms = performance.now() - last - TICK_MS;
    if (ms > NOTABLE_MS) fs.appendFileSync(process.env.STALLS, `${JSON.stringify({ at: Date.now(), ms })}\n`);
    last = performance.now();
  }, TICK_MS);
};
