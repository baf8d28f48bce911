import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import which from "which";

const TOOLS =
  "git sh bash env cat ls mkdir rmdir rm mv cp sleep touch grep sed head tail tr sort wc dirname basename chmod ps uname true false test";

function linkTools(bin) {
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  for (const tool of [...TOOLS.split(" "), "npm", "npx"]) {
    const found = which.sync(tool, { nothrow: true });
    if (found) fs.symlinkSync(found, path.join(bin, tool));
  }
}

/**
 * A git repository with one commit on `main`, a throw-away HOME, and an environment built from
 * nothing, whose PATH holds only named tools: no agent on this machine can be reached through it.
 */
export function createRepository(files = {}) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-test-")));
  let root = path.join(scratch, "project");
  const [home, bin] = ["home", "bin"].map((name) => path.join(scratch, name));
  fs.mkdirSync(root);
  fs.mkdirSync(home);
  linkTools(bin);
  fs.writeFileSync(path.join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  const env = {
    HOME: home,
    PATH: bin,
    LANG: "C.UTF-8",
    STEPWELL_HOME: path.join(home, "stepwell"),
    GIT_CONFIG_NOSYSTEM: "1",
    ...(process.env.GIT_DEFAULT_REF_FORMAT && { GIT_DEFAULT_REF_FORMAT: process.env.GIT_DEFAULT_REF_FORMAT }),
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  const git = (...args) =>
    execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (contents) => {
    for (const [name, text] of Object.entries(contents)) {
      const file = path.resolve(root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  };
  const commit = (contents, message = "Change the project") => {
    write(contents);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", message);
    return git("rev-parse", "HEAD");
  };
  git("init", "-q", "-b", "main");
  commit(files, "Start the project");
  return {
    scratch,
    get root() {
      return root;
    },
    /** For a project that is moved, cloned or opened through a worktree. */
    set root(folder) {
      root = folder;
    },
    home,
    bin,
    env,
    git,
    write,
    commit,
    read: (name) => fs.readFileSync(path.resolve(root, name), "utf8"),
    exists: (name) => fs.existsSync(path.resolve(root, name)),
    /** All that is the user's own: it must be the same after any run. */
    snapshot: () => ({
      head: git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
      refs: git("for-each-ref")
        .split("\n")
        .filter((line) => !/\trefs\/(heads\/)?stepwell\//.test(line)),
      index: git("ls-files", "--stage", "-t"),
      stash: git("stash", "list", "--format=%H"),
      config: git("config", "--local", "--list"),
      status: git("--no-optional-locks", "status", "--porcelain"),
      files: fs
        .readdirSync(root, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)))
        .filter((name) => !/^\.(git|stepwell)[\\/]/.test(name))
        .sort()
        .map((name) => [name, fs.readFileSync(path.join(root, name), "utf8")]),
    }),
    remove: () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }),
  };
}
