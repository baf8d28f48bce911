import { isSettingsFile } from "./check-settings.ts";
import { fileName } from "./paths.ts";

const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|scala|groovy|cs|fs|swift|dart|c|cc|cpp|h|hpp|m|rb|php|exs?|lua|pl|sh|bash|bats|ps1)$/;
const TEST_NAME =
  /[._-](?:test|spec|cy|e2e)(?:-d)?\.\w+$|^test[_-].*\.\w+$|^tests?\.\w+$|[a-z\d](?:Tests?|IT)\.\w+$|\.bats$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__mocks__|e2e|cypress|[\w.]+\.Tests)\//;
/** `spec/` also holds specifications, so only code counts there. */
const SPEC_FOLDER = /(?:^|\/)specs?\//;
const TEST_DATA =
  /(?:^|\/)(?:__snapshots__|__fixtures__|testdata|test-data)\/|^fixtures\/|\.(?:snap|golden|ambr)$/;
const DATA_IN_TESTS = /\/(?:fixtures?|snapshots?|golden|expected|data|resources)\//;
const PROSE = /\.(?:md|mdx|markdown|rst|adoc|txt)$|^(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG)$/i;
const BUILD_TEXT = /^(?:CMakeLists|(?:.*[-_])?(?:requirements|constraints).*)\.txt$/;
const SENSITIVE_WORD =
  /^(?:auth[nz]?|authenticat\w+|authori[sz]\w+|oauth2?|oidc|saml|sso|jwt|login|signin|passwords?|credentials?|permissions?|rbac|acl|security|crypto|csrf|secrets?|payments?|billing|checkout|stripe|migrations?|migrate|alembic|api|openapi|swagger|proto|graphql|prisma)$/;

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}

/** A test, or a helper, fixture or snapshot of one. */
export function isTestFile(path: string): boolean {
  if (hasTestName(path) || TEST_DATA.test(path) || fileName(path) === "conftest.py") return true;
  if (TEST_FOLDER.test(path)) return !/^readme\b/i.test(fileName(path));
  return SPEC_FOLDER.test(path) && (isSource(path) || DATA_IN_TESTS.test(path));
}

/** Named so that a test runner would pick it up. */
export function hasTestName(path: string): boolean {
  return isSource(path) && TEST_NAME.test(fileName(path));
}

/** Read by tests rather than run as one. */
export function isTestData(path: string): boolean {
  if (!isTestFile(path)) return false;
  if (TEST_DATA.test(path) || (DATA_IN_TESTS.test(path) && !hasTestName(path))) return true;
  return !isSource(path) && !isSettingsFile(path) && fileName(path) !== "package.json";
}

export function isDocumentation(path: string): boolean {
  const name = fileName(path);
  if (isTestFile(path) || BUILD_TEXT.test(name) || /^(?:requirements|\.stepwell)\//.test(path)) return false;
  return PROSE.test(name) || /(?:^|\/)docs?\/.*\.(?:png|jpe?g|gif|svg|webp|pdf)$/i.test(path);
}

/** Judged by whole words of the path, so that "author" is not "auth". */
export function isSensitive(path: string): boolean {
  if (isDocumentation(path) || isTestFile(path)) return false;
  const words = path
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
  return words.some((word) => SENSITIVE_WORD.test(word));
}
