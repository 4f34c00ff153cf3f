import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID } from './lib/cli/options.ts';
import { describeRef, type Resolution } from './lib/resolve/describe.ts';
import { harmless, oneLine, shellLine } from './lib/system/text.ts';
import { table } from './lib/ui/table.ts';

export default defineCommand<{ id: string }, Resolution>({
  summary: 'Say which conversation an id names',
  details: 'It changes nothing. The errors unknown_id, ambiguous_id and unreadable are distinct.',
  group: 'Carry',
  quotes: true,
  arguments: [ANY_ID],
  examples: ['forkmux resolve 3ee1ca7a --json'],
  async run({ id }, { caller }) {
    const found = await describeRef(id, caller);
    const rows = Object.entries({
      agent: found.provider,
      id: found.native_session_id,
      'T3 thread': found.t3_thread_id,
      title: found.title && oneLine(found.title),
      folder: found.cwd,
      model: found.model,
      'last turn': found.boundary && `${found.boundary.turn} (${found.boundary.timestamp})`,
      transcript: found.transcript,
      'fork with': shellLine(found.launch_argv),
    });
    return {
      json: found,
      text: (style) =>
        table(rows.flatMap(([name, value]) => (value ? [[style.dim(name), harmless(value)]] : []))),
    };
  },
});
