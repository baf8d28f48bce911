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
  await refuseBomb(path, bytes);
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

/** Counts as it unpacks and stops at a limit, since the sizes that a zip file states may be false. */
async function refuseBomb(path: string, bytes: Buffer): Promise<void> {
  let growth = -bytes.length;
  let tags = 0;
  for (const entry of Object.values((await JSZip.loadAsync(bytes)).files)) {
    const isXml = /\.(?:xml|rels)$/i.test(entry.name);
    await new Promise((resolve, reject) => {
      const stream = entry.nodeStream().on("error", reject).on("end", resolve);
      stream.on("data", (chunk: Buffer) => {
        growth += chunk.length;
        if (isXml) tags += chunk.toString("latin1").split("<").length - 1;
        if (growth <= PRD_LIMITS.growth && tags <= PRD_LIMITS.tags) return;
        stream.pause();
        const excess =
          tags > PRD_LIMITS.tags
            ? `has more than ${PRD_LIMITS.tags.toLocaleString("en")} XML tags`
            : `grows by more than ${PRD_LIMITS.growth / 2 ** 20} MiB`;
        reject(tooLarge(path, `${excess} when unpacked`));
      });
    });
  }
}
