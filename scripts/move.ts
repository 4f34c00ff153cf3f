import { defineCommand } from './lib/cli/command.ts';
import { DESTINATION_OPTIONS, memoryLines, offerToCreate, shown } from './lib/cli/folders.ts';
import { FROM } from './lib/cli/options.ts';
import { moveMemory } from './lib/move/memory.ts';
import { type MoveRequest, planMove } from './lib/move/move-plan.ts';
import { move, type Moved, movedView } from './lib/move/move.ts';
import { UsageError } from './lib/system/errors.ts';
import { plural } from './lib/system/text.ts';

export default defineCommand<MoveRequest & { dryRun?: boolean }, Moved>({
  summary: 'Move the conversation to another folder',
  details:
    'It keeps its id. An open conversation ends its turn, then opens again in its pane, in the new folder. Your files are not moved.',
  group: 'Carry',
  slash: 'move',
  arguments: [{ usage: '<dir>', description: 'the new folder', text: true, complete: 'folder' }],
  options: [
    FROM,
    {
      flags: '--project <old>',
      description: 'move every conversation of this folder, as after renaming it',
      complete: 'folder',
    },
    ...DESTINATION_OPTIONS,
    { flags: '--dry-run', description: 'print the plan and change nothing' },
  ],
  examples: [
    'forkmux move ~/code/api --with-memory',
    'forkmux move ../new-idea --create --from 3f2a91c0',
    'forkmux move --project ~/code/old-name ~/code/new-name',
  ],
  async run(input, context) {
    if (input.project !== undefined && input.from !== undefined)
      throw new UsageError('--project moves a whole folder and --from one conversation. Drop one.');
    if (input.dryRun) {
      const plan = await planMove(input, context.caller);
      const json = { ...movedView(plan, moveMemory(plan)), dry_run: true };
      return { json, text: () => describe(json, 'Would move') };
    }
    const moved = await move(await offerToCreate(input, context), context.caller);
    return { json: moved, text: () => describe(moved, moved.deferred ? 'Moving' : 'Moved') };
  },
});

function describe(moved: Moved, verb: string): string {
  const { from, to, project, conversations, codex_threads: threads, memory } = moved;
  if (!project && conversations.length === 0) return `The conversation is already in ${shown(to)}.`;
  const what = project ? plural(conversations.length, 'conversation') : 'the conversation';
  const codex = `Left as recorded: ${plural(threads.length, 'Codex thread')}. Continue one with forkmux copy ${shown(to)} --from ID.`;
  return [
    `${verb} ${what} from ${shown(from)} to ${shown(to)}.`,
    ...(moved.deferred ? ['This one opens again here as soon as it is idle.'] : []),
    ...(threads.length > 0 ? [codex] : []),
    ...memoryLines(memory),
  ].join('\n');
}
