import { UserError } from "../../core/errors.ts";

export const PRD_LIMITS = {
  bytes: 50 * 2 ** 20,
  pages: 500,
  /** More would not fit into any agent's context. */
  characters: 500_000,
  /** How much larger than the file a .docx may be once unpacked. Pictures hardly grow; text does. */
  growth: 20 * 2 ** 20,
  /** In a .docx. The time that it takes to read grows with these, even if they hold no text. */
  tags: 1_000_000,
  /** Bytes of a PDF once unpacked, pictures aside: of one part, such as a font or a page, and of all. */
  stream: 32 * 2 ** 20,
  streams: 256 * 2 ** 20,
} as const;

export function tooLarge(path: string, excess: string): UserError {
  return new UserError(
    `The PRD ${path} ${excess}, which is the limit. Split it, or keep only the part to build now.`,
  );
}

export function checkLength(path: string, characters: number): void {
  if (characters > PRD_LIMITS.characters)
    throw tooLarge(path, `has more than ${PRD_LIMITS.characters.toLocaleString("en")} characters of text`);
}
