import { defineCommand } from './lib/cli/command.ts';
import { type Copied, type CopyInput, runCopy } from './lib/cli/copy.ts';
import { DESTINATION_OPTIONS } from './lib/cli/folders.ts';
import { forkOptionsWithout } from './lib/cli/options.ts';

export default defineCommand<CopyInput, Copied>({
  summary: 'Fork the conversation into another folder',
  details:
    'The copy has a new id, and its own subagent logs and tool results; claude --continue finds it there. In tmux it opens, and elsewhere the command that opens it is printed.',
  group: 'Carry',
  slash: 'fork-dir',
  classic: 'fork',
  arguments: [{ usage: '<dir>', description: 'the folder', text: true, complete: 'folder' }],
  options: [
    ...DESTINATION_OPTIONS,
    { flags: '--name <name>', description: "the fork's name, if not the folder's" },
    { flags: '--stay', description: 'open it, but stay here' },
    { flags: '--no-open', description: 'only print the command that opens it' },
    ...forkOptionsWithout('--worktree', '--no-worktree', '--dir', '--agent', '--route', '--budget'),
  ],
  examples: [
    'forkmux copy ~/code/api',
    'forkmux copy ../prototype --create --with-memory',
    'forkmux copy . --from 3f2a91c0 --no-open',
  ],
  run: runCopy,
});
