// An extension that shares Stepwell's host, and writes down each time that the host kept a timer waiting.
const fs = require("node:fs");

const TICK_MS = 4;
const NOTABLE_MS = 10;

exports.activate = () => {
  let last = performance.now();
  setInterval(() => {
    const ms = performance.now() - last - TICK_MS;
    if (ms > NOTABLE_MS) fs.appendFileSync(process.env.STALLS, `${JSON.stringify({ at: Date.now(), ms })}\n`);
    last = performance.now();
  }, TICK_MS);
};
