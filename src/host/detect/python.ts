import { at, type Findings, type Folder, strings, table } from "./folder.ts";
import { REQUIREMENT_FILES } from "./paths.ts";

const DEVELOPMENT = ["dev", "test", "tests", "testing", "lint"];
/** What double quotes pass on unchanged in both sh and cmd. */
const QUOTABLE = /^\w[\w\s.,;'<>=!~*[\]()@:/+-]*$/;

interface Project {
  pyproject: unknown;
  requirementFiles: string[];
  /** Development extras and dependency groups that the project has. */
  extras: string[];
  groups: string[];
  declares(name: string): boolean;
  /** Arguments of `python`. */
  checks: string[];
  /** The tests need pytest, and nothing installs it. */
  lacksPytest: boolean;
}

export async function detectPython(folder: Folder): Promise<Findings | undefined> {
  if ((await folder.existing(["pyproject.toml", "setup.py", ...REQUIREMENT_FILES])).length === 0)
    return undefined;
  const project = await readProject(folder);
  const web = ["django", "flask", "fastapi"].some(project.declares);
  const commands = (await folder.hasLock("uv.lock")) ? withUv(project) : await withVenv(folder, project);
  return { ...commands, profile: web ? "backend" : undefined };
}

async function readProject(folder: Folder): Promise<Project> {
  const pyproject = await folder.toml("pyproject.toml");
  const requirementFiles = await folder.existing(REQUIREMENT_FILES);
  const extras = DEVELOPMENT.filter((name) => at(pyproject, "project", "optional-dependencies", name));
  const groups = DEVELOPMENT.filter((name) => at(pyproject, "dependency-groups", name));
  const declared = [
    ...strings(at(pyproject, "project", "dependencies")),
    ...strings(at(pyproject, "tool", "uv", "dev-dependencies")),
    ...extras.flatMap((name) => strings(at(pyproject, "project", "optional-dependencies", name))),
    ...groups.flatMap((name) => strings(at(pyproject, "dependency-groups", name))),
    ...(await Promise.all(requirementFiles.map((name) => folder.text(name)))),
  ].join("\n");
  const declares = (name: string): boolean => new RegExp(`^${name}\\b`, "im").test(declared);
  const lints =
    declares("ruff") &&
    (at(pyproject, "tool", "ruff") || (await folder.existing(["ruff.toml", ".ruff.toml"])).length > 0);
  const tests = await testsOf(folder, declares("pytest") || at(pyproject, "tool", "pytest") !== undefined);
  const checks = [...(lints ? ["-m ruff check ."] : []), ...(tests ? [tests] : [])];
  const lacksPytest = tests === "-m pytest" && !declares("pytest");
  return { pyproject, requirementFiles, extras, groups, declares, checks, lacksPytest };
}

async function testsOf(folder: Folder, pytest: boolean): Promise<string | undefined> {
  if (pytest || (await folder.existing(["pytest.ini", "conftest.py", "tests/conftest.py"])).length > 0)
    return "-m pytest";
  if (await folder.has("manage.py")) return "manage.py test";
  for (const place of ["tests", "test", "."]) {
    const files = (await folder.list(place)).filter((name) => /^test_?.*\.py$|_test\.py$/.test(name));
    if (files.length === 0) continue;
    const texts = await Promise.all(files.slice(0, 20).map((name) => folder.text(`${place}/${name}`)));
    // unittest would pass over plain test functions in silence, while pytest runs both kinds.
    const classic = texts.every((text) => text.includes("TestCase") && !/^def test|\bpytest\b/m.test(text));
    if (!classic || files.some((name) => !name.startsWith("test"))) return "-m pytest";
    return `-m unittest discover -s ${place}${(await folder.has(`${place}/__init__.py`)) ? " -t ." : ""}`;
  }
  return undefined;
}

function withUv({ extras, groups, checks, lacksPytest }: Project): Findings {
  const flags = [
    ...extras.map((name) => `--extra ${name}`),
    ...groups.filter((name) => name !== "dev").map((name) => `--group ${name}`),
  ];
  const borrowed = (check: string): string => (lacksPytest && check === "-m pytest" ? " --with pytest" : "");
  return {
    setup: [["uv sync --locked", ...flags].join(" ")],
    checks: checks.map((check) => ({ command: `uv run --no-sync${borrowed(check)} python ${check}` })),
    relock: [{ file: "uv.lock", command: "uv lock" }],
  };
}

/** Each slot has a `.venv` of its own: the user's would import the user's checkout. */
async function withVenv(folder: Folder, project: Project): Promise<Findings> {
  const { pyproject, extras, groups } = project;
  const optional = table(at(pyproject, "project", "optional-dependencies"));
  const isPackage = at(pyproject, "build-system") !== undefined || (await folder.has("setup.py"));
  const packages = [
    ...(isPackage ? [] : strings(at(pyproject, "project", "dependencies"))),
    ...(isPackage ? [] : extras.flatMap((name) => strings(optional[name]))),
    ...groups.flatMap((name) => strings(at(pyproject, "dependency-groups", name))),
    ...strings(at(pyproject, "tool", "uv", "dev-dependencies")),
    ...(project.lacksPytest ? ["pytest"] : []),
  ].map((requirement) => requirement.replaceAll('"', "'"));
  const filled = await Promise.all(
    project.requirementFiles.map(async (name) => /^ *[^#\s]/m.test(await folder.text(name))),
  );
  const wanted = [
    ...project.requirementFiles.filter((_, index) => filled[index]).map((name) => `-r ${name}`),
    ...(isPackage ? [extras.length > 0 ? `-e ".[${extras.join(",")}]"` : "-e ."] : []),
    ...[...new Set(packages)]
      .filter((each) => QUOTABLE.test(each))
      .map((each) => (/^[\w-]+$/.test(each) ? each : `"${each}"`)),
  ].join(" ");
  const system = folder.windows ? "python" : "python3";
  const python = wanted ? (folder.windows ? ".venv\\Scripts\\python" : ".venv/bin/python") : system;
  const setup =
    at(pyproject, "tool", "uv") === undefined
      ? [`${system} -m venv .venv`, `${python} -m pip install --disable-pip-version-check ${wanted}`]
      : ["uv venv --allow-existing .venv", `uv pip install --python .venv ${wanted}`];
  return {
    setup: wanted ? setup : [],
    checks: project.checks.map((check) => ({ command: `${python} ${check}` })),
  };
}
