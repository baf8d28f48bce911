import { setImmediate } from "node:timers/promises";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { UserError } from "../../core/errors.ts";
import { checkLength, PRD_LIMITS, tooLarge } from "./limits.ts";
import { refuseHugePdf } from "./pdf-size.ts";

/** PDF.js writes to `navigator` as it loads, and VS Code makes that a getter which gives nothing. */
async function loadPdfJs(): Promise<void> {
  const original = Object.getOwnPropertyDescriptor(globalThis, "navigator");
  Object.defineProperty(globalThis, "navigator", { value: {}, configurable: true, writable: true });
  try {
    await getResolvedPDFJS();
  } finally {
    // Other extensions take a `navigator` to mean that they are in a browser.
    if (original) Object.defineProperty(globalThis, "navigator", original);
    else Reflect.deleteProperty(globalThis, "navigator");
  }
}

let loaded: Promise<void> | undefined;

export async function readPdf(path: string, bytes: Buffer): Promise<string> {
  await refuseHugePdf(path, bytes);
  loaded ??= loadPdfJs();
  await loaded;
  let lacksEncoding = false;
  /** PDF.js asks this for an encoding that the file only names. With none, it drops that font's text in silence. */
  class CMapReaderFactory {
    async fetch(): Promise<never> {
      lacksEncoding = true;
      throw new Error("Stepwell bundles no font encodings.");
    }
  }
  // PDF.js would print its warnings on stdout, which may be carrying JSON.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, CMapReaderFactory }).catch(
    (error: Error) => {
      if (error.name !== "PasswordException") throw error;
      throw new UserError(`The PRD ${path} is encrypted. Save a copy with no password.`);
    },
  );
  try {
    if (pdf.numPages > PRD_LIMITS.pages) throw tooLarge(path, `has more than ${PRD_LIMITS.pages} pages`);
    const pages: string[] = [];
    let length = 0;
    for (let page = 1; page <= pdf.numPages; page++) {
      const { items } = await (await pdf.getPage(page)).getTextContent();
      const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      // Chinese fonts map some characters to look-alike radicals, which no search would match.
      pages.push(text.replace(/[\u2f00-\u2fd5]/g, (radical) => radical.normalize("NFKC")).trim());
      length += text.length;
      checkLength(path, length);
      // PDF.js works on this thread, which the editor shares.
      await setImmediate();
    }
    if (lacksEncoding) {
      throw new UserError(
        `The PRD ${path} has Chinese, Japanese or Korean text in a font encoding that it does not include. Export it again with its fonts embedded, or save it as .docx or Markdown.`,
      );
    }
    // A scanner may add page numbers, but no words.
    if (!pages.some((page) => /\p{L}/u.test(page))) {
      throw new UserError(
        `The PRD ${path} has no text layer: it is probably scanned. Run text recognition (OCR) on it, or give the document that it was made from.`,
      );
    }
    return pages.map((page, index) => page || `[page ${index + 1} has no text]`).join("\n\n");
  } finally {
    await pdf.loadingTask.destroy();
  }
}
