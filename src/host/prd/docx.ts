import JSZip from "jszip";
import mammoth from "mammoth";
import { UserError } from "../../core/errors.ts";
import { htmlToMarkdown } from "./html.ts";
import { PRD_LIMITS, tooLarge } from "./limits.ts";

/** Word keeps both its old format and an encrypted .docx in this container. */
const COMPOUND_FILE = "d0cf11e0a1b11ae1";

export async function readDocx(path: string, bytes: Buffer): Promise<string> {
  if (bytes.toString("hex", 0, 8) === COMPOUND_FILE) {
    throw new UserError(
      `The PRD ${path} is encrypted, or is in Word's old .doc format. Save a copy as .docx with no password.`,
    );
  }
  let room = bytes.length + PRD_LIMITS.growth;
  for (const entry of Object.values((await JSZip.loadAsync(bytes)).files)) {
    room -= await unpackedSize(entry, room);
    if (room < 0) throw tooLarge(path, `grows by more than ${PRD_LIMITS.growth / 2 ** 20} MiB when unpacked`);
  }
  const { value } = await mammoth.convertToHtml(
    { buffer: bytes },
    {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  const text = htmlToMarkdown(value);
  if (text && !text.replace(/\[picture[^\]]*\]/g, "").trim())
    throw new UserError(
      `The PRD ${path} holds only pictures. Run text recognition (OCR) on them, or type the text.`,
    );
  return text;
}

/** Counts as it unpacks and stops past `most`, since the size that a zip file states may be false. */
function unpackedSize(entry: JSZip.JSZipObject, most: number): Promise<number> {
  return new Promise((resolve, reject) => {
    let size = 0;
    const stream = entry.nodeStream();
    stream.on("error", reject).on("end", () => resolve(size));
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= most) return;
      stream.pause();
      resolve(size);
    });
  });
}
