import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID, FROM, TURN } from './lib/cli/options.ts';
import { parseTurns } from './lib/history/dialogue.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { ownSource, roomOf } from './lib/live/source.ts';
import { findReadable, findSource } from './lib/resolve/resolve.ts';
import { hitBehind } from './lib/search/last-hits.ts';
import { attach, type Attachment } from './lib/send/attach.ts';
import { harmless } from './lib/system/text.ts';
import { describeAttachment } from './lib/ui/dialogue.ts';

export default defineCommand<
  { id: string; from?: string; turn?: string | number; dryRun?: boolean },
  Attachment
>({
  summary: "Load another conversation's messages into this one",
  details:
    'This conversation keeps its model, which gets the messages with your next prompt. Of a hit it gets the matching turns and those beside them. Run by the model itself, or outside any conversation, it prints them.',
  group: 'Carry',
  quotes: true,
  arguments: [ANY_ID],
  options: [
    TURN,
    { ...FROM, description: 'the conversation that gets them, if not this one' },
    { flags: '--dry-run', description: 'print what the model would get' },
  ],
  examples: [
    'forkmux attach 3ee1ca7a',
    'forkmux attach 1',
    'forkmux attach try-go --turn 3-5 --from %3',
  ],
  async run({ id, from, turn, dryRun }, { caller }) {
    const turns = parseTurns(turn);
    const liveTree = await readLiveTree();
    const found = await findReadable(liveTree, id, caller);
    // A model that runs the command reads its output, and has no next prompt to wait for.
    const isModel = caller.conversation && !caller.inHook;
    const own = isModel ? undefined : ownSource(liveTree, caller);
    const reader = from === undefined ? own : await findSource(liveTree, from, caller);
    const into = reader?.id;
    const hit = hitBehind(id, found.path && found.id, caller);
    const attachment = await attach(found, {
      into,
      dryRun,
      turns,
      hit,
      limit: reader && roomOf(reader),
    });
    return {
      json: attachment,
      text: () => (into && !dryRun ? describeAttachment(attachment) : harmless(attachment.packet)),
    };
  },
});
