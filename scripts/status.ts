import { defineCommand } from './lib/cli/command.ts';
import { FROM } from './lib/cli/options.ts';
import type { Caller } from './lib/conversation/caller.ts';
import { type CheckpointUse, checkpointUse } from './lib/history/limits.ts';
import { findId } from './lib/resolve/resolve.ts';
import type { Detected } from './lib/search/detect.ts';
import { type Health, searchHealth } from './lib/search/health.ts';
import { rememberHits } from './lib/search/last-hits.ts';
import { listConversations } from './lib/search/list.ts';
import type { Hit } from './lib/search/query/rank.ts';
import { detectRelated } from './lib/search/related.ts';
import { codeOf, messageOf } from './lib/system/errors.ts';
import { healthText } from './lib/ui/health.ts';
import { hitsText } from './lib/ui/hits.ts';
import { checkpointRows } from './lib/ui/snapshot.ts';

export default defineCommand<
  { from?: string },
  Health & { checkpoints: CheckpointUse | null; related: Hit[] }
>({
  summary: "Show the index's health, and related conversations",
  details: 'It also shows how much room checkpoints and snapshots take.',
  group: 'Find',
  quotes: true,
  immediate: true,
  options: [FROM],
  examples: ['forkmux status', 'forkmux status --json'],
  async run({ from }, { caller, note, say }) {
    const { hits, notes } = await related(from, caller);
    if (hits.length > 0) rememberHits(hits, caller);
    const health = await searchHealth();
    const checkpoints = await checkpointUse(caller.cwd).catch((error: unknown) => {
      note(messageOf(error));
      return null;
    });
    notes
      .filter((line) => !health.problems.some((problem) => line.includes(problem)))
      .forEach((line) => note(line));
    return {
      json: { ...health, checkpoints, related: hits },
      text: (style) =>
        say(healthText(health, style, { others: checkpoints ? checkpointRows(checkpoints) : [] })) +
        (hits.length > 0
          ? `\n\n${style.bold('Related to this conversation')}\n${hitsText(hits, style)}`
          : ''),
    };
  },
});

/** Either way the index is brought up to date first. */
async function related(from: string | undefined, caller: Caller): Promise<Detected> {
  try {
    return await detectRelated(await findId(from, caller), { cwd: caller.cwd, limit: 3 });
  } catch (error) {
    const isExpected =
      codeOf(error) === 'no_turns' || (codeOf(error) === 'no_conversation' && from === undefined);
    if (!isExpected) throw error;
    return { hits: [], notes: (await listConversations()).notes };
  }
}
