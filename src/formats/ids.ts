const WORD = /^(?:task|step|任务|任務|步骤)\s{0,3}#?(?=[a-z]{0,8}-?\d)/i;
const ID = /^(\*\*|__|[[`])?((?:[a-z]{1,8}-?)?\d{1,9}(?:[.-]\d{1,9}){0,8}[a-z]?)(?![a-z\d]|[.:-]\d)/i;
const AFTER = /^([.:：)、]?)(\*\*|__|[\]`])?(\s{0,8}[.:：)、](?![\w/])|\s{1,8}[-–—]\s)?/;

export interface Labelled {
  id?: string;
  title: string;
}

/**
 * Splits "1.2 Send it", "**T004**: Send it" or "Task 3 - Send it".
 * "404 page" and "S3 upload" have no id: a number or a name needs punctuation to be one.
 */
export function splitId(text: string, bareNumbers = false): Labelled {
  const whole = unwrap(text);
  const bold = /^(\*\*|__)(?=task|step|任|步)/i.exec(whole)?.[0] ?? "";
  const word = WORD.exec(whole.slice(bold.length))?.[0] ?? "";
  const rest = bold + whole.slice(bold.length + word.length);
  const [matched, opener, id] = ID.exec(rest.slice(0, 100).replace(/[０-９．]/g, narrow)) ?? [];
  if (!matched || !id) return { title: whole };
  const [after = "", stop, closer, separator] =
    AFTER.exec(rest.slice(matched.length).replace(/^．/, ".")) ?? [];
  const tail = rest.slice(matched.length + after.length);
  const plain =
    /^(\d+(\.\d+)+[a-w]?|T\d[\d.]*[a-z]?|[a-z]+-?0\d+)$/i.test(id) || (bareNumbers && /^\d{1,2}$/.test(id));
  const set = word || stop || separator || (closer && opener !== "`");
  const joined = !closer && !separator && /^[!-~]/.test(tail) && !/[:：、]/.test(stop ?? "");
  if (!(plain || set) || (joined && !(stop && /^[A-Z]/.test(tail)))) return { title: whole };
  const reopened = opener && !closer ? opener : "";
  return { id, title: unwrap(reopened + tail.trim()) || id };
}

function narrow(character: string): string {
  return character.normalize("NFKC");
}

/** Takes off emphasis that covers the whole text. */
export function unwrap(text: string): string {
  return (/^\*\*([^*]+)\*\*$|^__([^_]+)__$/.exec(text)?.slice(1).join("") ?? text).trim();
}

/** Hands out ids that differ from all those taken, in any letter case. */
export class Ids {
  private readonly taken = new Set<string>();
  private readonly copies = new Map<string, number>();

  /** False if the id was taken already. */
  take(id: string): boolean {
    return this.taken.size < this.taken.add(id.toLowerCase()).size;
  }

  like(wanted: string): string {
    let id = wanted;
    while (!this.take(id)) {
      const copy = (this.copies.get(wanted) ?? 1) + 1;
      this.copies.set(wanted, copy);
      id = `${wanted}-${copy}`;
    }
    return id;
  }
}
