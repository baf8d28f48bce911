import type { Folder } from "./folder.ts";

const SERVER = "postgres|postgis|mysql|mariadb|mongo|sqlserver|mssql|cockroach";
const URL = new RegExp(`^(?! *#).{0,200}\\b(?:${SERVER})[\\w+]{0,20}://`, "im");

const SIGNS: [files: string[], sign: RegExp][] = [
  [[".env.test", ".env", ".env.local", ".env.example"], URL],
  [["prisma/schema.prisma"], new RegExp(`provider *= *"(?:${SERVER})`)],
  [["config/database.yml"], new RegExp(`adapter: *(?:${SERVER})`)],
  [
    ["test", "main"].flatMap((set) =>
      ["properties", "yml", "yaml"].map((kind) => `src/${set}/resources/application.${kind}`),
    ),
    URL,
  ],
  [
    ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"],
    new RegExp(`^ *image:.{0,200}(?:${SERVER})`, "m"),
  ],
];

/** The file that shows a database server, which tests in different slots would share. */
export async function findSharedDatabase(folder: Folder): Promise<string | undefined> {
  for (const [files, sign] of SIGNS) {
    const texts = await Promise.all(files.map((file) => folder.text(file)));
    const found = files[texts.findIndex((text) => sign.test(text))];
    if (found) return found;
  }
  return undefined;
}
