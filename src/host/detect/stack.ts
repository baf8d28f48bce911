import { at, type Folder, table } from "./folder.ts";

const MOST_LANGUAGES = 6;
const MOST_MANIFESTS = 20;
const MOST_NAMES = 30;

const LANGUAGES = byWord({
  TypeScript: "ts tsx mts cts",
  JavaScript: "js jsx mjs cjs",
  Python: "py ipynb",
  Go: "go",
  Rust: "rs",
  Java: "java",
  Kotlin: "kt",
  Scala: "scala",
  Groovy: "groovy",
  Clojure: "clj cljs",
  "C#": "cs",
  "F#": "fs",
  "Visual Basic": "vb",
  Swift: "swift",
  "Objective-C": "m mm",
  Dart: "dart",
  C: "c",
  "C++": "cc cpp cxx hpp ino",
  Zig: "zig",
  Ruby: "rb",
  PHP: "php",
  Elixir: "ex exs",
  Erlang: "erl",
  Haskell: "hs",
  OCaml: "ml",
  Lua: "lua",
  Perl: "pl pm",
  R: "r",
  Julia: "jl",
  Fortran: "f90",
  Solidity: "sol",
  GDScript: "gd",
  Shell: "sh bash zsh",
  PowerShell: "ps1",
  SQL: "sql",
  Terraform: "tf",
  Nix: "nix",
  Vue: "vue",
  Svelte: "svelte",
  Astro: "astro",
  HTML: "html",
  CSS: "css scss less",
});
const TOOL_FILES = byWord({
  "Node.js": "package.json",
  pnpm: "pnpm-lock.yaml",
  Yarn: "yarn.lock",
  Bun: "bun.lock bun.lockb",
  Deno: "deno.json",
  uv: "uv.lock",
  Poetry: "poetry.lock",
  Cargo: "Cargo.toml",
  Maven: "pom.xml",
  Gradle: "build.gradle build.gradle.kts",
  CMake: "CMakeLists.txt",
  Make: "Makefile",
  Docker: "Dockerfile compose.yaml docker-compose.yml",
});
const PACKAGES = byWord({
  React: "react",
  "React Native": "react-native",
  "Next.js": "next",
  Vue: "vue",
  Nuxt: "nuxt",
  Svelte: "svelte",
  Angular: "@angular/core",
  Electron: "electron",
  Express: "express",
  Fastify: "fastify",
  Koa: "koa",
  Hono: "hono",
  NestJS: "@nestjs/core",
  Prisma: "prisma",
  Drizzle: "drizzle-orm",
  "Tailwind CSS": "tailwindcss",
  Vite: "vite",
  Vitest: "vitest",
  Jest: "jest",
  Mocha: "mocha",
  Playwright: "@playwright/test",
  Cypress: "cypress",
});
/** Other manifests differ in form, so they are only searched for these words. */
const LIBRARIES = byWord({
  Django: "django",
  Flask: "flask",
  FastAPI: "fastapi",
  SQLAlchemy: "sqlalchemy",
  PyTorch: "torch",
  pytest: "pytest",
  Gin: "gin-gonic",
  Tokio: "tokio",
  Axum: "axum",
  Actix: "actix-web",
  Spring: "springframework",
  JUnit: "junit",
  Rails: "rails",
  RSpec: "rspec",
  Laravel: "laravel",
  Phoenix: "phoenix",
  Flutter: "flutter",
});
const MANIFEST =
  /^(?:[^/]+\/){0,2}(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|mix\.exs|pubspec\.yaml)$/;

function byWord(names: Record<string, string>): Map<string, string> {
  return new Map(
    Object.entries(names).flatMap(([name, words]) =>
      words.split(" ").map((word): [string, string] => [word, name]),
    ),
  );
}

export function languageOf(path: string): string | undefined {
  return LANGUAGES.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "");
}

/** Languages, the most used first, then frameworks and tools. */
export async function detectStack(folder: Folder, files: readonly string[]): Promise<string[]> {
  const counts = new Map<string, number>();
  for (const language of files.map(languageOf))
    if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
  const languages = [...counts].sort((one, other) => other[1] - one[1]).map(([name]) => name);
  const manifests = files
    .filter((file) => MANIFEST.test(file))
    .sort((one, other) => one.split("/").length - other.split("/").length)
    .slice(0, MOST_MANIFESTS);
  const libraries = await Promise.all(manifests.map((file) => librariesIn(folder, file)));
  const tools = files.flatMap((file) => TOOL_FILES.get(file) ?? []);
  return [...new Set([...languages.slice(0, MOST_LANGUAGES), ...libraries.flat(), ...tools])].slice(
    0,
    MOST_NAMES,
  );
}

async function librariesIn(folder: Folder, file: string): Promise<string[]> {
  if (!file.endsWith("package.json")) {
    const words = (await folder.text(file)).toLowerCase().split(/[^a-z-]+/);
    return words.flatMap((word) => LIBRARIES.get(word) ?? []);
  }
  const manifest = await folder.json(file);
  return ["dependencies", "devDependencies"]
    .flatMap((key) => Object.keys(table(at(manifest, key))))
    .flatMap((name) => PACKAGES.get(name) ?? []);
}
