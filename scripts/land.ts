import { defineCommand } from './lib/cli/command.ts';
import { COMMIT_OPTIONS, DRY_RUN, FROM } from './lib/cli/options.ts';
import { land, type Landed, type LandRequest } from './lib/merge/land.ts';
import { landedText } from './lib/ui/merge.ts';

export default defineCommand<LandRequest, Landed>({
  summary: "Put a fork's work on its parent's branch as commits",
  details:
    "Its own commits, and one for what is uncommitted, made with your identity, hooks and signing. Uncommitted work that it only inherited is not committed, and the parent's stays. Nothing is pushed.",
  group: 'Code',
  quotes: true,
  arguments: [{ usage: '[name]', description: 'the fork; without it, this one', complete: 'node' }],
  options: [
    FROM,
    ...COMMIT_OPTIONS,
    {
      flags: '--branch <name>',
      description: 'leave them on a branch of their own, for a pull request',
    },
    DRY_RUN,
  ],
  examples: [
    'forkmux land try-go',
    'forkmux land try-go --squash -m "Rewrite it in Go"',
    'forkmux land --branch cache',
  ],
  async run(input, { caller, say }) {
    const landed = await land(input, caller);
    return { json: landed, text: (style) => landedText(landed, style, say, input.dryRun) };
  },
});
