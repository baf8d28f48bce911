// Small .docx and PDF files, made by hand.
import JSZip from "jszip";

const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';

export function paragraph(text: string, properties = ""): string {
  return `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t xml:space="preserve">${text}</w:t></w:r></w:p>`;
}

export const heading = (text: string, level: number): string =>
  paragraph(text, `<w:pStyle w:val="Heading${level}"/>`);

/** Level 0 is numbered, and level 1 has bullets. */
export const item = (text: string, level: number): string =>
  paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="1"/></w:numPr>`);

export const cell = (content: string, properties = ""): string =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${content}</w:tc>`;

export const table = (...rows: string[]): string =>
  `<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`;

export function zip(files: Record<string, string>): Promise<Buffer> {
  const archive = new JSZip();
  for (const [name, text] of Object.entries(files)) archive.file(name, text);
  return archive.generateAsync({ type: "nodebuffer", compression: "DEFLATE" });
}

export function docx(...body: string[]): Promise<Buffer> {
  const levels = ["decimal", "bullet"].map(
    (format, level) => `<w:lvl w:ilvl="${level}"><w:numFmt w:val="${format}"/></w:lvl>`,
  );
  return zip({
    "word/document.xml": `<w:document ${WORD}><w:body>${body.join("")}</w:body></w:document>`,
    "word/numbering.xml": `<w:numbering ${WORD}><w:abstractNum w:abstractNumId="0">${levels.join("")}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
  });
}

export const lines = (...texts: string[]): string =>
  `BT /F1 12 Tf 72 720 Td 14 TL ${texts.map((text) => `(${text}) Tj T*`).join(" ")} ET`;
export const PICTURE = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q";
/** 重置, in a font that the file names and does not include. */
export const BARE_CHINESE = "BT /F2 12 Tf 72 600 Td <91CD7F6E> Tj ET";

const FONTS = `/F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
/F2 << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [
<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >>
/FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >> ] >>`;

/** Each page is given as its drawing commands. */
export function pdf(pages: string[], { encrypted = false } = {}): Buffer {
  const key = `<${"ab".repeat(32)}>`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ")}] >>`,
    `<< /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`,
    ...pages.flatMap((content, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << ${FONTS} >> >> /Contents ${5 + 2 * index} 0 R >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  let text = "%PDF-1.4\n";
  let offsets = "0000000000 65535 f \n";
  objects.forEach((object, index) => {
    offsets += `${String(text.length).padStart(10, "0")} 00000 n \n`;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  const size = objects.length + 1;
  const trailer = `<< /Size ${size} /Root 1 0 R ${encrypted ? `/Encrypt 3 0 R /ID [${key} ${key}]` : ""} >>`;
  return Buffer.from(
    `${text}xref\n0 ${size}\n${offsets}trailer\n${trailer}\nstartxref\n${text.length}\n%%EOF\n`,
  );
}
