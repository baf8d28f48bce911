/** On what is read of one task's change. */
export const CHANGE_LIMITS = {
  /** Of changed text. */
  bytes: 32 * 2 ** 20,
  lines: 1_000_000,
  binaryBytes: 100 * 2 ** 20,
} as const;

/** One file of a task's change, as git reports it. */
export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted" | "renamed";
  /** The old path of a renamed file. */
  from?: string;
  /** A link to another repository's commit. */
  gitlink: boolean;
  binary: boolean;
  /** Lines without their `+` or `-`. */
  added: string[];
  removed: string[];
  /** For a binary file, the runs of text in it on each side, in which to look for secrets. */
  strings?: Record<"added" | "removed", () => Iterable<string>>;
  /** It is past the limit on a change's size, so nothing is known of its content. */
  unread?: boolean;
  /** The whole text on each side. Given only for files for which `needsWholeText` holds. */
  before?: string;
  after?: string;
}

/** A change to what judges the task. */
export interface Tampering {
  /** The old path, if the file was renamed and is to be put back. */
  file: string;
  /** Reads after the file's name: "deletes a test file". */
  what: string;
  /** `put-back`: check with the file as it was. `early-exit`: check with its added exits made to fail. */
  remedy: "put-back" | "early-exit";
  /** The plan lists this file for the task. Never for `early-exit`: listing a source file allows no such thing. */
  listed: boolean;
}

/** What the output gate saw in a change. */
export interface Inspection {
  /** Declared files that neither exist nor were deleted or renamed by this change. */
  missing: string[];
  /** Reasons to refuse the change, each naming its file: conflict markers, secrets, nested repositories. */
  faults: string[];
  /** New source files of three non-blank lines or fewer, and empty config files. */
  thin: string[];
  /** Changed files that a task with declared files did not declare. Lock files do not count. */
  outside: string[];
  tampering: Tampering[];
  /** Whether anything but documentation changed. */
  changesCode: boolean;
  /** Changed files in authentication, payment, security, a public API or a migration. */
  sensitive: string[];
}
