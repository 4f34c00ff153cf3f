import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { bestEffort, codeOf } from './errors.ts';

export interface ProcessInfo {
  parent: number;
  /** When it started, in the system's own terms. With the pid, this names one process for good. */
  start: string;
  suspended: boolean;
}

/** What the system says of other processes. Each gives undefined for one that has ended. */
export interface Processes {
  /** `argv` cannot tell a space inside an option's value from the one that ends it. */
  joinsWords: boolean;
  info(pid: number): ProcessInfo | undefined;
  argv(pid: number): string[] | undefined;
  environment(pid: number): Record<string, string> | undefined;
  /** The path of its program. */
  executable(pid: number): string | undefined;
}

const fromProc: Processes = {
  joinsWords: false,
  info(pid) {
    // The program's name, in brackets, may itself hold spaces and brackets.
    const fields = readProc(pid, 'stat')
      ?.replace(/^.*\) /s, '')
      .split(' ');
    if (!fields || fields[0] === 'Z') return undefined;
    return { parent: Number(fields[1]), start: fields[19]!, suspended: fields[0] === 'T' };
  },
  argv: (pid) => readProc(pid, 'cmdline')?.split('\0').slice(0, -1),
  environment: (pid) => variablesOf(readProc(pid, 'environ')?.split('\0')),
  executable: (pid) => bestEffort(() => readlinkSync(`/proc/${pid}/exe`)),
};

/** For macOS. `ps` joins words with spaces, so a value is taken to run up to the next name. */
export const fromPs: Processes = {
  joinsWords: true,
  info(pid) {
    // The start is printed as a date, and every caller must spell it alike.
    const fields = ps(pid, ['-o', 'ppid=,state=,lstart='], { LC_ALL: 'C', TZ: 'UTC' });
    const [parent, state, ...start] = fields?.split(/\s+/) ?? [];
    if (!state || state.startsWith('Z')) return undefined;
    return { parent: Number(parent), start: start.join(' '), suspended: state.startsWith('T') };
  },
  argv: (pid) => splitCommandLine(ps(pid, ['-o', 'args='])),
  environment(pid) {
    const command = ps(pid, ['-o', 'args=']) ?? '';
    const both = ps(pid, ['-E', '-o', 'args=']);
    return both === undefined ? undefined : variablesIn(both.slice(command.length));
  },
  executable: (pid) => ps(pid, ['-o', 'comm=']),
};

export const splitCommandLine = (line: string | undefined): string[] | undefined =>
  line
    // A dash in brackets or quotes, as in `Bash(rm -rf *)`, starts no option.
    ?.match(/(?:\([^()]*\)|"[^"]*"|(?! --?[a-zA-Z]| -- ).)+/gs)
    ?.flatMap((part) => part.match(/^(-[^\s=]+) (.*)$/s)?.slice(1) ?? part);

/** A variable that is there just as this process has it is not cut up. Only the rest is a guess. */
function variablesIn(joined: string): Record<string, string> {
  const exact: string[] = [];
  let rest = joined;
  const own = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
  for (const pair of own.filter((pair) => /\s/.test(pair))) {
    const [before, ...after] = rest.split(` ${pair}`);
    if (after.length !== 1 || !/^( [A-Za-z_]\w*=|$)/.test(after[0]!)) continue;
    exact.push(pair);
    rest = before + after[0]!;
  }
  return variablesOf([...rest.split(/ (?=[A-Za-z_]\w*=)/), ...exact])!;
}

/** Each `ps` is a process, so a loop that waits must not run it again for one that still lives. */
function remembering<T>(ask: (pid: number) => T | undefined): (pid: number) => T | undefined {
  const known = new Map<number, T | undefined>();
  return (pid) => {
    try {
      process.kill(pid, 0);
    } catch (error) {
      if (codeOf(error) !== 'EPERM') return void known.delete(pid);
    }
    return known.get(pid) ?? known.set(pid, ask(pid)).get(pid);
  };
}

/** The variable lets the way of macOS be tested elsewhere. */
export const hasProc = process.platform === 'linux' && process.env.FORKMUX_PROCESSES !== 'ps';

export const processes: Processes = hasProc
  ? fromProc
  : { ...fromPs, info: remembering(fromPs.info), argv: remembering(fromPs.argv) };

/** `pid`, its parent, and so on up. */
export function* ancestry(pid: number): Generator<number> {
  for (let at: number | undefined = pid; at && at > 1; at = processes.info(at)?.parent) yield at;
}

const readProc = (pid: number, file: string): string | undefined =>
  bestEffort(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));

function ps(pid: number, args: string[], env = {}): string | undefined {
  const { stdout } = spawnSync('ps', [...args, '-ww', '-p', String(pid)], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
  return stdout?.trim().replaceAll('\\012', '\n').replaceAll('\\011', '\t') || undefined;
}

function variablesOf(pairs: string[] | undefined): Record<string, string> | undefined {
  const split = pairs?.flatMap((pair) => {
    const at = pair.indexOf('=');
    return at > 0 ? [[pair.slice(0, at), pair.slice(at + 1)]] : [];
  });
  return split && Object.fromEntries(split);
}
