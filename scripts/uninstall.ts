import { defineCommand } from './lib/cli/command.ts';
import { applyChanges, loadParts, planUninstall } from './lib/setup/install/install.ts';
import { UsageError } from './lib/system/errors.ts';
import type { Change } from './lib/system/owned-files.ts';
import { cachePath, configPath, dataPath, shortPath } from './lib/system/paths.ts';
import { changeLines } from './lib/ui/install-changes.ts';

export default defineCommand<{ yes?: boolean; dryRun?: boolean }, Change[]>({
  summary: 'Remove what install added, and keep your data',
  details:
    'Forks, snapshots, worktrees, the archive and your settings stay. Files of get-forked and smart-fork that install set aside come back.',
  group: 'Set-up',
  options: [
    { flags: '-y, --yes', description: 'ask nothing' },
    { flags: '--dry-run', description: 'print the changes and make none' },
  ],
  examples: ['forkmux uninstall', 'forkmux uninstall --dry-run'],
  async run({ yes, dryRun }, { interactive }) {
    if (!yes && !dryRun) {
      if (!interactive) throw new UsageError('There is no terminal to ask on. Add --yes.');
      const { askYes } = await import('./lib/ui/questions.ts');
      dryRun = !(await askYes("Remove forkmux's commands, skill and hooks? Your data stays."));
    }
    const parts = await loadParts();
    const plan = (): Change[] => planUninstall(parts);
    const changes = dryRun ? plan() : await applyChanges(plan);
    const kept = [dataPath(), configPath(), cachePath()].map(shortPath).join(', ');
    const outcome = dryRun ? 'Nothing was changed.' : `Uninstalled. Your data stays in ${kept}.`;
    return {
      json: changes,
      text: (style) =>
        changes.length > 0
          ? [...changeLines(changes, style), outcome].join('\n')
          : 'Not installed.',
    };
  },
});
