import { defineCommand, type Result } from './lib/cli/command.ts';
import { shown } from './lib/cli/folders.ts';
import { type ForkInput, type ForkView, runFork } from './lib/cli/fork.ts';
import { forkOptionsWithout, PROMPT } from './lib/cli/options.ts';
import { callerAt, isPaneId } from './lib/live/caller.ts';
import { rememberOrigin } from './lib/navigate/back.ts';
import { isHitNumber, lastHit, type Remembered } from './lib/search/last-hits.ts';
import { codeOf, UsageError } from './lib/system/errors.ts';
import { nameFrom } from './lib/tree/names.ts';

export default defineCommand<ForkInput & { id: string }, ForkView>({
  summary: 'Fork a past conversation and go there',
  details:
    "The fork opens in that conversation's own folder, and a hit of why at the turn that wrote the code. back returns.",
  group: 'Find',
  immediate: true,
  arguments: [
    {
      usage: '<id>',
      description:
        "the number of a hit of the last detect or why, any conversation's id, or a fork's name",
      complete: 'node',
    },
    PROMPT,
  ],
  options: [
    {
      flags: '--name <name>',
      description: "the fork's name, by default made from the hit's title",
    },
    { flags: '--from <pane>', description: 'the tmux pane that you are in' },
    ...forkOptionsWithout('--from'),
  ],
  examples: [
    'forkmux to 1',
    'forkmux to 2 --at 4 "try it with a queue instead"',
    'forkmux to 3f2a9c1e --dir ~/code/api --name retry',
  ],
  run({ id, from, ...input }, context) {
    if (from !== undefined && !isPaneId(from)) {
      throw new UsageError(
        `Here --from takes a pane id such as %3. To fork "${from}", give it as the id.`,
      );
    }
    const caller = callerAt(context.caller, from);
    const hit = isHitNumber(id) ? lastHit(Number(id), context.caller) : undefined;
    const forkIn = (dir: string | undefined): Promise<Result<ForkView>> =>
      runFork(
        { ...input, ...(hit ? forkOfHit(hit, input.at) : { from: id }), dir, go: true },
        { ...context, caller: { ...caller, inHook: context.caller.inHook } },
        ({ node }, plan) => rememberOrigin(node.id, plan, caller),
      );
    return forkIn(input.dir).catch(async (error: unknown) => {
      if (
        codeOf(error) === 'no_folder' &&
        input.dir === undefined &&
        hit?.author &&
        input.prompt !== '-'
      )
        return forkIn(hit.author.folder);
      const mayAsk = context.interactive && input.dir === undefined && input.prompt !== '-';
      if (codeOf(error) !== 'no_folder' || !mayAsk) throw error;
      const { askYes } = await import('./lib/ui/questions.ts');
      if (!(await askYes(`Its folder is gone. Fork it in ${shown(caller.cwd)}?`))) throw error;
      return forkIn(caller.cwd);
    });
  },
});

/** A fork of a hit is named after its title. Here a number is a hit even if a fork has it as its name. */
function forkOfHit(
  { id, title, turn, author }: Remembered,
  at?: string,
): Pick<ForkInput, 'from' | 'fromTitle' | 'nameLike' | 'at'> {
  return {
    from: id,
    fromTitle: title,
    nameLike: nameFrom(title.toLowerCase()),
    at: at ?? (author && String(turn)),
  };
}
