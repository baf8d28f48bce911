// What is done for speed must change no result.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Git } from "../../src/host/git/git.ts";
import { changeRefs, findRepository } from "../../src/host/git/repository.ts";
import { ownTurn } from "../../src/host/own-turn.ts";
import { drawBlueprint } from "../../src/host/slots/blueprint.ts";
import { dateBack, settleTimes } from "../../src/host/slots/file-times.ts";
import { Pool } from "../../src/host/slots/pool.ts";
import { createRepository } from "../support/repository.ts";
import { scenario, stage, until } from "../support/scenario.ts";

const { signal } = new AbortController();

function repositoryWith(files = {}) {
  const repo = createRepository(files);
  onTestFinished(repo.remove);
  return { repo, git: new Git(repo.root, repo.env), head: repo.git("rev-parse", "HEAD") };
}

async function poolOf(repo) {
  const repository = await findRepository(repo.root, repo.env);
  return new Pool(repository, await drawBlueprint(repository));
}

function beforeGit(repo, command, script) {
  const git = path.join(repo.bin, "git");
  const real = fs.realpathSync(git);
  fs.rmSync(git);
  repo.write({ [git]: `#!/bin/sh\ncase "$* " in *" ${command} "*) ${script};; esac\nexec "${real}" "$@"\n` });
}

const refsOf = (repo) => repo.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/x").split("\n");

test("a refused ref transaction changes nothing, and fails no other of its burst", async () => {
  const { repo, git, head } = repositoryWith();
  const create = (...names) =>
    changeRefs(
      git,
      names.map((name) => ({ ref: `refs/x/${name}`, to: head, from: null })),
    );
  const ends = await Promise.allSettled([create("a"), create("b", "a"), create("c")]);
  expect(ends.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(refsOf(repo)).toEqual(["a", "c"]);
});

test("between transactions the ref writer holds no lock, and sees what other gits did", async () => {
  const { repo, git, head } = repositoryWith();
  // With the clock stopped, one git serves them all.
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  await changeRefs(git, [{ ref: "refs/x/a", to: head }]);
  const later = repo.commit({ a: "a" });
  repo.git("update-ref", "refs/x/a", later);
  repo.git("gc", "-q", "--prune=now");
  await changeRefs(git, [{ ref: "refs/x/b", to: later }]);
  await expect(changeRefs(git, [{ ref: "refs/x/a", from: head }])).rejects.toThrow("expected");
  expect(repo.git("rev-parse", "refs/x/a", "refs/x/b")).toBe(`${later}\n${later}`);
});

test("a ref writer that is killed fails its transaction, and the next gets a new one", async () => {
  const { repo, git, head } = repositoryWith();
  const start = git.start.bind(git);
  vi.spyOn(git, "start").mockImplementationOnce((...args) => {
    const started = start(...args);
    started.child.kill("SIGKILL");
    return started;
  });
  await expect(changeRefs(git, [{ ref: "refs/x/a", to: head }])).rejects.toThrow("update-ref");
  await changeRefs(git, [{ ref: "refs/x/b", to: head }]);
  expect(refsOf(repo)).toEqual(["b"]);
});

test("those who ask for a turn together each get their own, in order", async () => {
  const order = [];
  const take = async (name) => {
    await ownTurn();
    order.push(name);
    setImmediate(() => order.push("others"));
  };
  await Promise.all([take("a"), take("b"), take("c")]);
  expect(order.filter((name) => name !== "others")).toEqual(["a", "b", "c"]);
  expect(order.join()).not.toMatch(/a,b|b,c/);
});

test("no edit to a checkout that was dated back goes unseen, though git compares only size and time", async () => {
  const { repo, git } = repositoryWith({ a: "1", b: "2", c: "3", d: "4" });
  const at = (name) => path.join(repo.root, name);
  // As if all were written in this very second, however slow the machine.
  const soon = Math.floor(Date.now() / 1000) + 600;
  for (const name of "abcd") fs.utimesSync(at(name), soon, soon);
  repo.git("update-index", "--refresh");
  await dateBack(git);
  expect(fs.statSync(at("d")).mtimeMs).toBeLessThan(Date.now() - 1000);
  fs.cpSync(at("a"), at("b"), { preserveTimestamps: true });
  fs.writeFileSync(at("c"), "5");
  expect(repo.git("-c", "core.checkStat=minimal", "-c", "core.trustctime=false", "diff", "--name-only")).toBe(
    "b\nc",
  );
});

test("a checkout whose second was waited out keeps its times, and shows an edit of the same size", async () => {
  const { repo, git } = repositoryWith({ a: "1", b: "2" });
  const secondOf = (name) => Math.floor(fs.statSync(path.join(repo.root, name)).mtimeMs / 1000);
  const written = secondOf("a");
  const now = Date.now();
  // Late in its second, with the real wait no shorter.
  await sleep(1000 - (now % 1000));
  const clock = vi.spyOn(Date, "now").mockReturnValue(now - (now % 1000) + 990);
  await settleTimes(git, 1000).finally(() => clock.mockRestore());
  expect([secondOf("a"), secondOf(".git/index") > written]).toEqual([written, true]);
  fs.writeFileSync(path.join(repo.root, "b"), "3");
  expect(repo.git("diff", "--name-only")).toBe("b");
});

test("a slot sees an edit that keeps size and time, whatever the user's git is told to overlook", async () => {
  const { repo, head } = repositoryWith({ a: "1" });
  repo.git("config", "core.checkStat", "minimal");
  repo.git("config", "core.trustctime", "false");
  await (await poolOf(repo)).use(["slot-1"], signal, async (slot) => {
    await slot.reset(head, []);
    const [file, other] = ["a", "other"].map((name) => path.join(slot.folder, name));
    // An index from a later second than the file is one that git trusts.
    const later = Date.now() / 1000 + 600;
    fs.utimesSync(path.join(slot.place.state, "index"), later, later);
    fs.writeFileSync(other, "2");
    fs.utimesSync(other, later, Math.floor(fs.statSync(file).mtimeMs / 1000));
    fs.renameSync(other, file);
    await slot.stage(head);
    expect(await slot.git.text(["show", ":a"])).toBe("2");
  });
});

test("an ignored file in a new folder lands if the plan lists it, and is pointed out if not", async () => {
  const { repo, head } = repositoryWith({ ".gitignore": "*.gen\n" });
  // Whatever is begun beside it then sees the index as it was.
  beforeGit(repo, "add", "sleep 0.2");
  await (await poolOf(repo)).use(["slot-1"], signal, async (slot) => {
    await slot.reset(head, []);
    for (const name of ["a.js", "listed.gen", "other.gen"])
      repo.write({ [path.join(slot.folder, "new", name)]: name });
    expect((await slot.stage(head, ["new/listed.gen"])).ignored).toEqual(["new/other.gen"]);
    expect(await slot.git.text(["ls-files", "new"])).toBe("new/a.js\nnew/listed.gen");
  });
});

test("a plan that is edited while its run is being made is not taken for the approved one", async () => {
  const run = await stage({ tasks: { 1: { title: "Old" } } });
  const edited = path.join(run.repo.scratch, "edited.md");
  run.repo.write({ [edited]: run.repo.read(run.plan).replace("Old", "New") });
  // Only after the plan was read does a run ask git for its version.
  beforeGit(run.repo, "version", `cp "${edited}" "${run.plan}"`);
  await (await run.create()).drive();
  expect([run.task("1").title, run.gates.length, run.calls()]).toEqual(["Old", 1, []]);
});

test("a task that waits for another run's slot says so, and its time is not counted", async () => {
  const config = { jobs: 1, timeouts: { agent: 5 } };
  const run = await (await stage({ config, options: { review: false }, tasks: { 1: {} } })).create();
  const stop = new AbortController();
  await (await poolOf(run.repo)).use(["slot-1"], signal, async () => {
    const driving = run.drive({ signal: stop.signal });
    await until(async () => (await run.refresh()).view.current[0]?.activity === "Waiting for a free slot");
    // A tick is a tenth of the time-out.
    await sleep(600);
    stop.abort();
    await driving;
  });
  expect(run.repo.read(`.git/stepwell/runs/${run.id}/journal.jsonl`)).not.toContain("time-passed");
});

test("a chat's result that is too large is not read, and the work is still taken back", async () => {
  const run = await scenario({ options: { review: false }, tasks: { 1: "false" } });
  await run.steer({ type: "take-over", task: "1" });
  const { folder } = run.gate;
  const result = JSON.stringify({ outcome: "done", summary: "From the chat" }) + " ".repeat(2 ** 20);
  run.repo.write({ [path.join(folder, "a")]: "a", [`${folder}.result.json`]: result });
  await run.answer(run.gate.options[0].id);
  expect([run.mode, run.files()]).toEqual(["completed", ["README.md", "a"]]);
  expect(run.repo.read(`.git/stepwell/runs/${run.id}/journal.jsonl`)).not.toContain("From the chat");
});
