import type { Finding } from './lib/agents/setup.ts';
import { defineCommand, readCatalog } from './lib/cli/command.ts';
import { doctor } from './lib/setup/doctor/doctor.ts';
import { harmless } from './lib/system/text.ts';
import { table } from './lib/ui/table.ts';

export default defineCommand<object, Finding[]>({
  summary: 'Check the set-up, and name the cure for each fault',
  details:
    'It exits with 1 if something has failed. A warning limits only the feature that it names.',
  group: 'Set-up',
  slash: 'forking-hell',
  immediate: true,
  examples: ['forkmux doctor', 'forkmux doctor --json'],
  async run(_input, { caller }) {
    const findings = await doctor({ commands: readCatalog() }, caller);
    return {
      json: findings,
      exitCode: findings.some(({ status }) => status === 'failed') ? 1 : 0,
      text({ green, yellow, red, bold }) {
        const marks = { ok: green('✓'), warning: yellow('!'), failed: red('✗') };
        return table(
          findings.flatMap((finding) => [
            [`${marks[finding.status]} ${finding.name}`, harmless(finding.detail)],
            ...('cure' in finding ? [['', bold(harmless(finding.cure!))]] : []),
          ]),
        );
      },
    };
  },
});
