import { defineCommand, readCatalog } from './lib/cli/command.ts';
import { loadConfig } from './lib/config/load.ts';
import { applyChanges, loadParts, planInstall } from './lib/setup/install/install.ts';
import { pathAdvice } from './lib/setup/install/shortcuts.ts';
import { hasTmuxKeys } from './lib/setup/install/tmux-keys.ts';
import { UsageError } from './lib/system/errors.ts';
import type { Change } from './lib/system/owned-files.ts';
import { type Mode, MODES } from './lib/tree/node.ts';
import { changeLines } from './lib/ui/install-changes.ts';
import { offerTmux } from './lib/ui/questions.ts';

export interface InstallInput {
  yes?: boolean;
  mode?: Mode;
  classicNames?: boolean;
  tmux?: boolean;
  dryRun?: boolean;
}

export default defineCommand<InstallInput, Change[]>({
  summary: 'Set up the slash commands, skills, hooks and programs',
  details:
    'It prints each change, keeps your other settings and your own commands, and can be run again at any time. Run it again after updating forkmux.',
  group: 'Set-up',
  options: [
    { flags: '-y, --yes', description: 'ask nothing' },
    { flags: '--mode <mode>', description: 'where forks open from now on', choices: MODES },
    {
      flags: '--classic-names',
      description: "also take over Claude Code's /branch, /diff and /fork",
    },
    { flags: '--no-classic-names', description: 'give those three back' },
    { flags: '--tmux', description: 'add the keys and the status segment to tmux.conf' },
    { flags: '--no-tmux', description: 'take them out again' },
    { flags: '--dry-run', description: 'print the changes and make none' },
  ],
  examples: ['forkmux install', 'forkmux install --yes --mode window'],
  async run({ yes, dryRun, ...choices }, context) {
    const asks = !yes && !dryRun && context.interactive;
    if (!asks && !yes && !dryRun && !choices.mode) {
      throw new UsageError('There is no terminal to ask on. Add --yes or --mode.');
    }
    if (asks && !choices.mode) {
      const { askMode, askYes } = await import('./lib/ui/questions.ts');
      choices.mode = await askMode(loadConfig().mode);
      choices.tmux ??=
        hasTmuxKeys() || (await askYes('Add keys (prefix F) and a status segment to tmux.conf?'));
    }
    await offerTmux(asks, context.note);

    const parts = await loadParts();
    const plan = (): Change[] => planInstall(parts, { ...choices, commands: readCatalog() });
    const changes = dryRun ? plan() : await applyChanges(plan);
    return {
      json: changes,
      text: (style) =>
        [...changeLines(changes, style), outcomeOf(changes, dryRun), pathAdvice() ?? []]
          .flat()
          .join('\n'),
    };
  },
});

function outcomeOf(changes: Change[], dryRun = false): string {
  const isWhole = !changes.some(({ cure }) => cure);
  if (isWhole && !changes.some(({ apply }) => apply)) return 'Already installed and up to date.';
  if (dryRun) return 'Nothing was changed.';
  return isWhole
    ? 'Installed. Start Claude Code in tmux, and type /fork-that NAME. In Codex it is $fork-that.'
    : 'Installed, except for what is read-only. When you have seen to that, forkmux doctor checks it.';
}
