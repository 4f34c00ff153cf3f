import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, namesIn } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { findProgram } from '../system/programs.ts';
import { shellLine, shellQuote } from '../system/text.ts';

/** What a new pane runs. */
export interface Job {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  tag: string;
  /** tmux options for the pane. */
  options: Record<string, string>;
  /** A command to run in the pane when the program has ended well. */
  afterwards?: string[];
  /** A command for tmux to run when the program has failed. */
  onFailure?: string[];
}

/** These describe the new pane's terminal, so they come from tmux. */
const TERMINAL = ['TMUX', 'TMUX_PANE', 'TERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION'];
/** These are the shell's own, and some cannot be assigned. */
const SHELL = /^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|UID|EUID|PPID|SHELLOPTS|BASHOPTS|OPTIND)$/;

const ABANDONED_MS = 600_000;

/**
 * A tmux built with utempter, as Debian's is, can miss that a pane's program has ended, and runs no
 * hook until some other child of its own ends. These are such children, for a death at the start.
 */
const REAP = [2, 10].map((seconds) => `\\; run-shell -b -d ${seconds} true`).join(' ');

/**
 * Writes a private script that starts the job and removes itself. As arguments to tmux, the
 * environment would show in process listings, and a long prompt would not fit.
 */
export function writeScript({ argv, cwd, env, tag, options, afterwards, onFailure }: Job): string {
  const settings = Object.entries({
    'remain-on-exit': 'failed',
    '@forkmux_id': tag,
    '@forkmux_failed': shellLine(onFailure ?? ['true']),
    ...options,
  })
    .map(
      ([name, value]) =>
        `set-option -p -t "$TMUX_PANE" ${shellLine([name, value.replace(/;$/, '\\;')])}`,
    )
    .join(' \\; ');
  const lines = [
    `[ "$1" = clean ] || exec /usr/bin/env -i ${TERMINAL.map((name) => `${name}="$${name}"`).join(' ')} /bin/sh "$0" clean`,
    '/bin/rm -f "$0" &',
    `${shellQuote(findProgram('tmux') ?? 'tmux')} -u ${settings} \\; set-hook -p -t "$TMUX_PANE" pane-died 'run-shell -b "#{@forkmux_failed} >/dev/null 2>&1 || true"' ${REAP}`,
    'wait',
    ...Object.entries(env)
      .filter(
        ([name]) => /^[A-Za-z_]\w*$/.test(name) && !TERMINAL.includes(name) && !SHELL.test(name),
      )
      .map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    `cd ${shellQuote(cwd)} || exit`,
    afterwards ? `${shellLine(argv)} && exec ${shellLine(afterwards)}` : `exec ${shellLine(argv)}`,
  ];
  const folder = makeFolder(cachePath('launch'));
  removeAbandoned(folder);
  const path = join(folder, `${tag}.${process.pid}.sh`);
  writeFileSync(path, `${lines.join('\n')}\n`, { mode: 0o600 });
  return path;
}

/** The script of a launch that was killed never ran, and it holds the user's environment. */
function removeAbandoned(folder: string): void {
  for (const path of namesIn(folder).map((name) => join(folder, name))) {
    const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (written && Date.now() - written > ABANDONED_MS) rmSync(path, { force: true });
  }
}
