/** Branches, a tag, a stash, and staged, unstaged and untracked files: all that a run must leave alone. */
export function leaveWorkInProgress(repo) {
  repo.env.PROJECT = repo.root;
  repo.commit({ "mine.txt": "committed\n" });
  repo.git("branch", "feature");
  repo.git("tag", "v1");
  repo.git("remote", "add", "origin", repo.root);
  repo.write({ "mine.txt": "stashed\n" });
  repo.git("stash", "-q");
  repo.write({ "mine.txt": "staged\n" });
  repo.git("add", "mine.txt");
  repo.write({ "mine.txt": "unstaged\n", "untracked.txt": "untracked\n" });
}
