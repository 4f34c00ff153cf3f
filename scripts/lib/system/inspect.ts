import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { bestEffort } from './errors.ts';
import { hasProc } from './processes.ts';

export interface OpenFiles {
  cwd: string | undefined;
  files: string[];
}

/** The dearer questions about other processes. One that has ended gives nothing. */
export interface Inspector {
  /** Each process at or below a root whose program's name starts so, with that root. */
  find(name: string, roots: number[]): { pid: number; root: number }[];
  /** Every process. */
  all(): number[];
  /** The folder and the open files of each process. */
  openFiles(pids: number[]): Map<number, OpenFiles>;
}

const withProc: Inspector = {
  all: () => readdirSync('/proc').map(Number).filter(Boolean),
  find(name, roots) {
    const read = (path: string): string =>
      bestEffort(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';
    // Each thread has children of its own.
    const childrenOf = (pid: number): number[] =>
      (bestEffort(() => readdirSync(`/proc/${pid}/task`)) ?? []).flatMap(
        (task) => read(`${pid}/task/${task}/children`).match(/\d+/g)?.map(Number) ?? [],
      );
    return descend(roots, childrenOf).filter(({ pid }) => read(`${pid}/comm`).startsWith(name));
  },
  openFiles: (pids) =>
    new Map(
      pids.map((pid) => {
        const link = (name: string): string | undefined =>
          bestEffort(() => readlinkSync(`/proc/${pid}/${name}`));
        const open = bestEffort(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
        return [pid, { cwd: link('cwd'), files: open.flatMap((fd) => link(`fd/${fd}`) ?? []) }];
      }),
    ),
};

/** For macOS. */
export const withTools: Inspector = {
  all: () => output('ps', ['-A', '-o', 'pid=']).match(/\d+/g)?.map(Number) ?? [],
  find(name, roots) {
    const table = output('ps', ['-A', '-o', 'pid=,ppid=,comm=']).matchAll(/^ *(\d+) +(\d+) (.*)/gm);
    const rows = Array.from(table, ([, pid, parent, program]) => ({
      pid: Number(pid),
      parent: Number(parent),
      isWanted: basename(program!.trim()).startsWith(name),
    }));
    const childrenOf = (pid: number): number[] =>
      rows.filter(({ parent }) => parent === pid).map((row) => row.pid);
    return descend(roots, childrenOf).filter(({ pid }) =>
      rows.some((row) => row.pid === pid && row.isWanted),
    );
  },
  openFiles(pids) {
    const listing = pids.length > 0 ? output('lsof', ['-nPw', '-Ffn', '-p', pids.join(',')]) : '';
    return new Map(
      listing
        .split(/^p/m)
        .slice(1)
        .map((part) => [
          parseInt(part),
          {
            cwd: part.match(/^fcwd\nn(.*)/m)?.[1],
            files: Array.from(part.matchAll(/^f\d+\nn(.*)/gm), ([, path]) => path!),
          },
        ]),
    );
  },
};

export const inspector: Inspector = hasProc ? withProc : withTools;

function descend(
  roots: number[],
  childrenOf: (pid: number) => number[],
): { pid: number; root: number }[] {
  const found = roots.map((root) => ({ pid: root, root }));
  for (const { pid, root } of found) found.push(...childrenOf(pid).map((pid) => ({ pid, root })));
  return found;
}

const output = (program: string, args: string[]): string =>
  spawnSync(program, args, { encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '';
