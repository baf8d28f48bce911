// The tests' agent, made to talk: while it works, it prints whatever a test puts in the file `say`.
import fs from "node:fs";
import path from "node:path";

const say = path.join(process.argv[2], "say");
setInterval(() => {
  if (!fs.existsSync(say)) return;
  process.stdout.write(fs.readFileSync(say));
  fs.rmSync(say);
}, 50).unref();

await import("./agent.js");
