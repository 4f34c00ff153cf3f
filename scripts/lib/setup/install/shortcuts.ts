import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { bin } from '../../../../package.json';
import { ok, type Part, warning } from '../../agents/setup.ts';
import { readText } from '../../system/files.ts';
import { launcherWord } from '../../system/installed.ts';
import { placeFile, removeFile } from '../../system/owned-files.ts';
import { claudeHome, shortPath, userPath } from '../../system/paths.ts';

const PROGRAMS = Object.keys(bin);
const GET_FORKED_SCRIPTS = ['this', 'that', 'off', 'queue', 'doctor'];

const userBin = (): string => userPath('~/.local/bin');

/** `forkmux`, `fork-this` and the rest for the user's shell, where npm has not put them on PATH. */
export const shellPrograms: Part = {
  name: 'shell programs',
  install: () =>
    PROGRAMS.filter((name) => !isLinkedByNpm(name)).flatMap((name) =>
      placeFile(join(userBin(), name), script(name === 'forkmux' ? [] : [name])),
    ),
  uninstall: () => PROGRAMS.flatMap((name) => removeFile(join(userBin(), name))),
  check() {
    const advice = pathAdvice();
    return advice ? warning('your shell may not find forkmux', advice) : ok('up to date');
  },
};

/** The paths that get-forked's users have in their permission rules and dotfiles. */
export const getForkedScripts: Part = {
  name: 'get-forked scripts',
  install: () =>
    GET_FORKED_SCRIPTS.flatMap((command) =>
      placeFile(scriptOf(command), script([command]), {
        replaces: /get-forked|forks\.json|FORK_MODE/,
      }),
    ),
  uninstall: () => GET_FORKED_SCRIPTS.map(scriptOf).flatMap(removeFile),
};

/** What the user must do before their shell finds the programs, if anything. */
export function pathAdvice(): string | undefined {
  if (lastingPath().includes(userBin()) || PROGRAMS.every(isLinkedByNpm)) return undefined;
  const shell = process.env.SHELL ?? '';
  const profile = shell.endsWith('zsh')
    ? '~/.zshrc'
    : shell.endsWith('bash')
      ? bashProfile()
      : '~/.profile';
  const cure = shell.endsWith('fish')
    ? 'fish_add_path ~/.local/bin'
    : `echo 'export PATH="$HOME/.local/bin:$PATH"' >> ${profile}`;
  return `${shortPath(userBin())} is not on PATH. To use forkmux in new shells, run: ${cure}`;
}

/** A login shell, as macOS and tmux start, reads just the first of these, and ~/.bashrc only if told to. */
function bashProfile(): string {
  for (const name of ['.bash_profile', '.bash_login', '.profile']) {
    const text = readText(join(homedir(), name));
    if (text !== undefined) return text.includes('.bashrc') ? '~/.bashrc' : `~/${name}`;
  }
  return '~/.profile';
}

const scriptOf = (command: string): string => join(claudeHome(), `scripts/fork-${command}.sh`);

const script = (words: string[]): string =>
  `#!/bin/sh\n# forkmux: written by forkmux install\nexec ${[launcherWord(), ...words].join(' ')} "$@"\n`;

/** npx and npm scripts add folders to PATH that the user's shell does not have. */
const lastingPath = (): string[] =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder && !folder.endsWith('node_modules/.bin'))
    .map((folder) => resolve(folder));

function isLinkedByNpm(name: string): boolean {
  return lastingPath()
    .map((folder) => join(folder, name))
    .some((path) => existsSync(path) && realpathSync(path).endsWith(`/dist/${name}.cjs`));
}
