import { execFile, execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";

/** A process, as the operating system lists it. */
export interface ProcessEntry {
  pid: number;
  parent: number;
  /** 0 on Windows. */
  group: number;
  /** 0 except on Linux. */
  session: number;
  /** Clock ticks since boot on Linux, milliseconds since 1970 elsewhere. */
  started: number;
  zombie: boolean;
}

export function readProcess(pid: number): ProcessEntry | undefined {
  if (process.platform === "linux") return readProc(pid);
  try {
    const [file, args] = query(pid);
    return parseTable(
      execFileSync(file, args, { ...queryOptions(), stdio: ["ignore", "pipe", "ignore"] }),
    )[0];
  } catch {
    return undefined;
  }
}

export async function listProcesses(): Promise<ProcessEntry[]> {
  if (process.platform === "linux") {
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? (readProc(Number(name)) ?? []) : []));
  }
  try {
    const [file, args] = query();
    return parseTable((await promisify(execFile)(file, args, queryOptions())).stdout);
  } catch {
    return [];
  }
}

/** Whether this pid, or the group of a negative one, is in use. It may be by a zombie. */
export function pidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function readProc(pid: number): ProcessEntry | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The program's name comes first, and may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return {
      pid,
      parent: Number(fields[1]),
      group: Number(fields[2]),
      session: Number(fields[3]),
      started: Number(fields[19]),
      zombie: fields[0] === "Z" || fields[0] === "X",
    };
  } catch {
    return undefined;
  }
}

/** A command that prints "pid parent group state start" for one process, or for all. */
function query(pid?: number): [file: string, args: string[]] {
  if (process.platform !== "win32") {
    const columns = ["pid=", "ppid=", "pgid=", "stat=", "lstart="].flatMap((column) => ["-o", column]);
    return ["/bin/ps", [...columns, ...(pid === undefined ? ["-A"] : ["-p", String(pid)])]];
  }
  const filter = pid === undefined ? "" : `-Filter 'ProcessId=${pid}'`;
  const row = "'{0} {1} 0 R {2:s}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToUniversalTime()";
  const script = `Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate | ForEach-Object { ${row} }`;
  return ["powershell.exe", ["-NoProfile", "-NonInteractive", "-Command", script]];
}

/** Every reader must get the same start time, whatever its language and time zone. */
function queryOptions(): { encoding: "utf8"; windowsHide: true; env: NodeJS.ProcessEnv } {
  return { encoding: "utf8", windowsHide: true, env: { ...process.env, LC_ALL: "C", TZ: "UTC" } };
}

export function parseTable(text: string): ProcessEntry[] {
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(.*\S)/gm)].map(
    ([, pid, parent, group, state = "", start = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      session: 0,
      started: Date.parse(/^\d/.test(start) ? `${start}Z` : `${start} UTC`),
      zombie: state.startsWith("Z"),
    }),
  );
}
