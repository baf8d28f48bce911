// What no agent does, whoever would allow it.
const PUSHING = "Nothing is pushed or published from here. The user delivers the work when the run is over.";
const MOVING_REFS =
  "Leave branches, tags and the stash alone. Only the files in your folder count, and Stepwell commits them.";
const CONFIGURING =
  "Leave the user's own settings and programs alone. Change only the project in your folder.";
const STEERING = "Only a person steers Stepwell. If you need a decision, say so in your result.";

/** By program: what its words, less the options, start with or hold. */
const PUBLISHERS: [programs: RegExp, words: RegExp][] = [
  [/^(npm|pnpm|yarn|bun)$/, /^(npm |workspace \S+ )?(publish|unpublish|deprecate|dist-tag (add|rm))( |$)/],
  [/^(cargo|uv|poetry|hatch|flit|pdm|deno|jsr|vsce|ovsx|lerna|changeset)$/, /^(publish|yank)( |$)/],
  [/^(gem|helm|nuget|docker|podman|dotnet)$/, /^(nuget |image |compose )?push( |$)/],
  [/^twine$/, /^upload( |$)/],
  [/^mvnw?$/, /(^| )(deploy|release:perform)( |:|$)/],
  [/^gradlew?$/, /(^| |:)publish/],
  [/^(gh|glab)$/, /^((pr|mr) (create|merge)|release (create|upload|edit|delete)|repo (create|sync|delete))/],
];
const RUNNERS =
  /^(npx|bunx|uvx|pnpx|(npm|pnpm|yarn) (exec|dlx)|(uv|poetry|pipx) run|bundle exec|python3? -m) (-\S+ )*/;
const OPTIONS_WITH_VALUE =
  /^(--registry|--prefix|--workspace|--filter|--repo|--cwd|--dir|--context|-[wFCR])$/;
const GIT_OPTIONS_WITH_VALUE = /^(-C|-c|--git-dir|--work-tree|--namespace)$/;

/** Why this simple command is refused, if it is. */
export function forbidden(command: string[]): string | undefined {
  const [first = "", ...words] = command;
  const program = first.replace(/^.*[\\/]/, "").replace(/(@.*|\.(exe|cmd|bat))$/i, "");
  const runner = RUNNERS.exec([program, ...words].join(" "))?.[0];
  if (runner) return forbidden(command.slice(runner.trim().split(" ").length));
  if (program === "stepwell") return STEERING;
  if (program === "git") return forbiddenGit(words);
  if (changesTheMachine(program, words)) return CONFIGURING;
  if (/^(docker|podman)$/.test(program) && words.includes("--push")) return PUSHING;
  const isOperand = (word: string): boolean => !/^[-+]/.test(word);
  // pnpm's -w takes no value and npm's does, so both readings count.
  const readings = [words, words.filter((_, at) => !OPTIONS_WITH_VALUE.test(words[at - 1] ?? ""))].map(
    (each) => each.filter(isOperand).join(" "),
  );
  const publishes = PUBLISHERS.some(
    ([name, verbs]) => name.test(program) && readings.some((operands) => verbs.test(operands)),
  );
  return publishes ? PUSHING : undefined;
}

function forbiddenGit([verb = "", ...words]: string[]): string | undefined {
  if (verb.startsWith("-")) return forbiddenGit(words.slice(GIT_OPTIONS_WITH_VALUE.test(verb) ? 1 : 0));
  if (/^(push|send-pack)$/.test(verb) || (/^(lfs|subtree)$/.test(verb) && words[0] === "push"))
    return PUSHING;
  if (verb === "config" && setsSharedConfig(words)) return CONFIGURING;
  return movesRefs(verb, words) ? MOVING_REFS : undefined;
}

function setsSharedConfig(words: string[]): boolean {
  const operands = words.filter((word) => !word.startsWith("-"));
  const has = (option: RegExp): boolean => words.some((word) => option.test(word));
  if (!has(/^--(gl|sy)/) || has(/^--get/) || /^(get|list)$/.test(operands[0] ?? "")) return false;
  return operands.length > 1 || operands[0] === "edit" || has(/^(-e|--(ed|unset|rem))/);
}

function changesTheMachine(program: string, words: string[]): boolean {
  const line = words.join(" ");
  if (program === "go") return /^env (.* )?-[wu]( |$)/.test(line);
  if (!/^(npm|pnpm|yarn|bun|pip3?)$/.test(program) || /--location[= ]project|--site/.test(line)) return false;
  const global = /(^| )(-g|--global|global|--location[= ]global)( |$)/.test(line);
  const installs = /^((-\S+|global) )*(i|install|add|rm|remove|uninstall|update|link)( |$)/.test(line);
  return (global && installs) || /^config (set|delete|unset|edit)( |$)/.test(line);
}

function movesRefs(verb: string, words: string[]): boolean {
  const has = (option: RegExp): boolean => words.some((word) => option.test(word));
  const operands = words.filter((word) => !word.startsWith("-"));
  switch (verb) {
    case "branch":
    case "tag":
      return operands.length > 0 && !has(/^(-l|--list|--(no-)?(contains|merged)|--points-at)$/);
    case "checkout":
      return has(/^(-[bB]|--orphan)/);
    case "fetch":
      return operands.slice(1).some((refspec) => refspec.includes(":"));
    case "stash":
    case "worktree":
      return !/^(list|show)$/.test(words[0] ?? "");
    case "symbolic-ref":
      return operands.length > 1 || has(/^(-d|--delete)$/);
    default:
      return /^(update-ref|switch|filter-branch|replace)$/.test(verb);
  }
}
