import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ok, type Part } from '../../agents/setup.ts';
import { readText } from '../../system/files.ts';
import { programWord } from '../../system/installed.ts';
import { editFile } from '../../system/owned-files.ts';
import { folderFrom, shortPath, userPath } from '../../system/paths.ts';

const MARK = '# forkmux: keys and status segment';
const OUR_LINE = new RegExp(`^.*${MARK}[ \\t]*(\\r?\\n|$)`, 'gm');

/** One line in the user's tmux.conf, which runs the plugin. */
export const tmuxKeys: Part = {
  name: 'tmux keys',
  install({ tmux = hasTmuxKeys() }) {
    if (!tmux) return tmuxKeys.uninstall();
    const path = confFiles().find(hasOurLine) ?? confFiles().find(existsSync) ?? confFiles()[0]!;
    const detail = `one line; load it with: tmux source-file ${shortPath(path)}`;
    return editFile(path, detail, (text) => {
      if (text.includes(MARK)) return text.replace(OUR_LINE, (_, end: string) => ourLine() + end);
      return `${text}${/[^\n]$/.test(text) ? '\n' : ''}${ourLine()}\n`;
    });
  },
  uninstall: () =>
    confFiles()
      .filter(hasOurLine)
      .flatMap((path) => editFile(path, 'without our line', (text) => text.replace(OUR_LINE, ''))),
  check: () =>
    ok(hasTmuxKeys() ? 'up to date' : 'not added; forkmux install --tmux or TPM adds them'),
};

export const hasTmuxKeys = (): boolean => confFiles().some(hasOurLine);

const confFiles = (): string[] => [
  userPath('~/.tmux.conf'),
  join(folderFrom('XDG_CONFIG_HOME', '.config'), 'tmux/tmux.conf'),
];

const hasOurLine = (path: string): boolean => readText(path)?.includes(MARK) ?? false;

function ourLine(): string {
  const plugin = programWord('forkmux.tmux');
  const command = `test ! -x ${plugin} || ${plugin}`.replaceAll('#', '##');
  const quoted = command.includes("'") ? `"${command.replace(/["$\\]/g, '\\$&')}"` : `'${command}'`;
  return `run-shell ${quoted} ${MARK}`;
}
