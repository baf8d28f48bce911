// A command agent that writes one file for each task of its unit, and finds nothing in review.
import fs from "node:fs";

const { STEPWELL_ANCHOR, STEPWELL_RESULT, STEPWELL_ROLE } = process.env;
fs.readFileSync(0);
const implementing = STEPWELL_ROLE === "implementer";
for (const { id, title } of implementing ? JSON.parse(fs.readFileSync(STEPWELL_ANCHOR, "utf8")).tasks : [])
  fs.writeFileSync(`done-${id}.txt`, `${title}\n`);
const result = implementing ? { outcome: "done", summary: "Wrote a file for each task." } : { findings: [] };
fs.writeFileSync(STEPWELL_RESULT, JSON.stringify(result));
