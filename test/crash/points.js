// Names each point at which the driver can be stopped, by watching Node's own calls: the product has no hook.
// A name holds the step and the count of such calls within it, so it is the same whatever runs beside it.
import { AsyncLocalStorage } from "node:async_hooks";
import childProcess from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** Nothing on disk differs before and after these, so each is one point. */
const READS =
  /^(?:rev-parse|rev-list|for-each-ref|log|diff.*|ls-.*|cat-file|config|worktree|merge-base|status|version|var|grep|symbolic-ref|pack-objects|check-.*)$/;

const scope = new AsyncLocalStorage();
const outside = { label: "owner", counts: new Map() };
const labels = new Map();
let reached = () => {};

/** `listener` gets a point's name, and for some a function that does the first half of what comes next. */
export function onPoint(listener) {
  reached = listener;
}

function counted(what) {
  const { label, counts } = scope.getStore() ?? outside;
  counts.set(what, (counts.get(what) ?? 0) + 1);
  return `${label}: ${what} #${counts.get(what)}`;
}

/** The bundle routes every step through here. */
export async function inStep(step, { resumed, state }, perform) {
  const landings = step.units.map((id) => `${id}+${state.units.get(id).commits.length}`);
  const words = [step.kind, step.purpose, step.focus, step.how, ...landings, step.attempt];
  labels.set(step.id, words.filter(Boolean).join(" "));
  // Only these go another way after a crash, and so can be stopped at further points.
  const again = resumed && ["implement", "deliver"].includes(step.kind) ? " again" : "";
  const label = labels.get(step.id) + again;
  fs.appendFileSync(path.join(process.env.FLAGS, "begun"), `${step.id}\n`);
  reached(`${label}: before`);
  const outcome = await scope.run({ label, counts: new Map() }, perform);
  reached(`${label}: after`);
  return outcome;
}

const { spawn } = childProcess;
childProcess.spawn = (file, args, options) => {
  const command =
    file === "git" && args.find((arg, at) => !arg.startsWith("-") && !/^-[cC]$/.test(args[at - 1]));
  const name = counted(command ? `git ${command}` : file);
  reached(`${name} before`);
  const child = spawn(file, args, options);
  if (command && READS.test(command)) return child;
  reached(`${name} started`);
  return child.once("exit", () => reached(`${name} after`));
};

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  // A slot's note of whose edits it holds.
  if (scope.getStore() && to.endsWith("slot.json")) reached(`${counted(path.basename(to))} after`);
};

const { open, link } = fs.promises;
fs.promises.link = async (from, to) => {
  reached("journal: creation before");
  await link(from, to);
  reached("journal: creation after");
};
fs.promises.open = async (file, flags) => {
  const handle = await open(file, flags);
  if (!file.endsWith("journal.jsonl") || flags !== "r+") return handle;
  const [write, datasync] = [handle.write.bind(handle), handle.datasync.bind(handle)];
  let name;
  handle.write = (bytes, start, length, position) => {
    const [first] = JSON.parse(bytes).events;
    name = `journal: ${[first.type, labels.get(first.id) ?? first.step?.kind ?? []].flat().join(" ")}`;
    reached(`${name} before`);
    reached(`${name} torn`, () => fs.writeSync(handle.fd, bytes, start, length >> 1, position));
    return write(bytes, start, length, position);
  };
  handle.datasync = async () => {
    await datasync();
    if (name) reached(`${name} after`);
  };
  return handle;
};
