import { defineCommand, readCatalog } from './lib/cli/command.ts';
import { namesOf } from './lib/cli/names.ts';
import { suggest } from './lib/cli/suggest.ts';
import { completionScript, type Shell, SHELLS } from './lib/setup/completion-scripts.ts';
import { UsageError } from './lib/system/errors.ts';
import { oneLine } from './lib/system/text.ts';

export default defineCommand<{ shell: Shell; words: string[]; complete?: boolean }>({
  summary: "Print a shell's completion script",
  details: 'It completes commands, options, and the names of forks, snapshots and settings.',
  group: 'Set-up',
  quotes: true,
  arguments: [
    { usage: '<shell>', description: 'the shell', choices: SHELLS },
    { usage: '[words...]', description: 'with --complete, a command line up to the cursor' },
  ],
  options: [{ flags: '--complete', description: 'list what may follow, as the scripts do' }],
  examples: [
    'eval "$(forkmux completion bash)"',
    'eval "$(forkmux completion zsh)"',
    'forkmux completion fish | source',
  ],
  async run({ shell, words, complete }, { caller }) {
    if (!complete) {
      if (words.length > 0) throw new UsageError(`Give only the shell, without ${words[0]}.`);
      const script = completionScript(shell);
      return { json: { shell, script }, text: () => script };
    }
    // bash cuts `--mode=pane` into three words, and replaces only the last.
    const line =
      shell === 'bash'
        ? words.flatMap((word, at) => (word !== '=' ? word : at === words.length - 1 ? '' : []))
        : words;
    const found = await suggest(readCatalog(), line, (kind) => namesOf(kind, caller));
    const lines =
      typeof found === 'string'
        ? [`:${found}`]
        : found.map(({ word, description }) =>
            description ? `${word}\t${oneLine(description, 70)}` : word,
          );
    return { json: found, text: () => lines.join('\n') };
  },
});
