import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Part } from '../../agents/setup.ts';
import { isOurs, placeFile, removeFile } from '../../system/owned-files.ts';
import { folderFrom, packageRoot } from '../../system/paths.ts';
import { completionScript, type Shell, SHELLS } from '../completion-scripts.ts';

const shared = (path: string): string => join(folderFrom('XDG_DATA_HOME', '.local/share'), path);

const MAN_PAGE = 'man/man1/forkmux.1';
const COMPLETIONS: Record<Shell, string> = {
  bash: 'bash-completion/completions/forkmux',
  zsh: 'zsh/site-functions/_forkmux',
  fish: 'fish/vendor_conf.d/forkmux.fish',
};

/** The man page, and completion for the user's login shell. */
export const manual: Part = {
  name: 'man, completion',
  install: () => [
    ...placeFile(shared(MAN_PAGE), readFileSync(join(packageRoot, 'docs/forkmux.1'), 'utf8')),
    ...SHELLS.flatMap((shell) => {
      const path = shared(COMPLETIONS[shell]);
      if (basename(process.env.SHELL ?? '') !== shell && !isOurs(path)) return [];
      const detail = shell === 'zsh' ? 'zsh finds it if that folder is in $fpath' : undefined;
      return placeFile(path, `${completionScript(shell)}\n`).map((change) => ({
        detail,
        ...change,
      }));
    }),
  ],
  uninstall: () => [MAN_PAGE, ...Object.values(COMPLETIONS)].map(shared).flatMap(removeFile),
};
