import { defineCommand } from './lib/cli/command.ts';
import { ANY_ID, FROM } from './lib/cli/options.ts';
import { readLiveTree } from './lib/live/live-tree.ts';
import { ownSource } from './lib/live/source.ts';
import { findReadable, findSource } from './lib/resolve/resolve.ts';
import { attach, type Attachment } from './lib/send/attach.ts';
import { harmless } from './lib/system/text.ts';
import { describeAttachment } from './lib/ui/dialogue.ts';

export default defineCommand<{ id: string; from?: string; dryRun?: boolean }, Attachment>({
  summary: "Load another conversation's messages into this one",
  details:
    'This conversation keeps its model, which gets the messages with your next prompt. Run by the model itself, or outside any conversation, it prints them.',
  group: 'Carry',
  slash: 'fork-attach',
  arguments: [ANY_ID],
  options: [
    { ...FROM, description: 'the conversation that gets them, if not this one' },
    { flags: '--dry-run', description: 'print what the model would get' },
  ],
  examples: ['forkmux attach 3ee1ca7a', 'forkmux attach try-go --from %3'],
  async run({ id, from, dryRun }, { caller }) {
    const liveTree = await readLiveTree();
    const found = await findReadable(liveTree, id, caller);
    // A model that runs the command reads its output, and has no next prompt to wait for.
    const isModel = caller.conversation && !caller.inHook;
    const own = isModel ? undefined : ownSource(liveTree, caller);
    const into = (from === undefined ? own : await findSource(liveTree, from, caller))?.id;
    const attachment = await attach(found, { into, dryRun });
    return {
      json: attachment,
      text: () => (into && !dryRun ? describeAttachment(attachment) : harmless(attachment.packet)),
    };
  },
});
