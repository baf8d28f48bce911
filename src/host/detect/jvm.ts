import type { Findings, Folder } from "./folder.ts";
import { GRADLE_FILES } from "./paths.ts";

/** Maven or Gradle. A project that has both is built with the one whose wrapper it carries. */
export async function detectJvm(folder: Folder): Promise<Findings | undefined> {
  const gradleFiles = await folder.existing(GRADLE_FILES);
  const gradlew = await wrapper(folder, "gradlew", ".bat");
  const mvnw = await wrapper(folder, "mvnw", ".cmd");
  const build = await Promise.all(["pom.xml", ...gradleFiles].map((name) => folder.text(name)));
  const profile = /springframework|quarkus|micronaut|io\.ktor/.test(build.join("\n")) ? "backend" : undefined;
  if ((await folder.has("pom.xml")) && (mvnw || !gradlew || gradleFiles.length === 0)) {
    return {
      checks: [{ command: `${mvnw ?? "mvn"} -B test`, report: "**/target/surefire-reports/TEST-*.xml" }],
      profile,
    };
  }
  if (gradleFiles.length === 0) return undefined;
  // A daemon would be ended with the check's process tree in any case.
  const gradle = `${gradlew ?? "gradle"} --no-daemon`;
  const locked = await folder.hasLock("gradle.lockfile");
  return {
    checks: [{ command: `${gradle} test`, report: "**/build/test-results/**/TEST-*.xml" }],
    relock: locked ? [{ file: "gradle.lockfile", command: `${gradle} dependencies --write-locks` }] : [],
    profile,
  };
}

async function wrapper(folder: Folder, name: string, windowsExtension: string): Promise<string | undefined> {
  const mode = await folder.mode(folder.windows ? name + windowsExtension : name);
  if (mode === undefined) return undefined;
  if (folder.windows) return `.\\${name}${windowsExtension}`;
  // A wrapper that was committed from Windows is not executable.
  return mode & 0o100 ? `./${name}` : `sh ${name}`;
}
