import { arrival } from './lib/cli/arrival.ts';
import { defineCommand } from './lib/cli/command.ts';
import { promptOf } from './lib/cli/fork.ts';
import { forkOptionsWithout, PROMPT } from './lib/cli/options.ts';
import { type NewRequest, startNew } from './lib/fork/new.ts';
import { shortPath } from './lib/system/paths.ts';
import { harmless } from './lib/system/text.ts';
import type { NodeView } from './lib/tree/node.ts';

export default defineCommand<NewRequest & { wait?: boolean }, NodeView>({
  summary: 'Start a fresh conversation with a name',
  details: "It has no history, and the agent's own settings unless an option says otherwise.",
  group: 'Fork',
  immediate: true,
  arguments: [{ usage: '<name>', description: 'its name' }, PROMPT],
  options: [
    ...forkOptionsWithout('--from', '--at', '--route', '--budget', '--dry-run'),
    { flags: '--go', description: 'go there' },
  ],
  examples: [
    'forkmux new billing --dir ~/code/shop',
    'forkmux new flaky "find the flaky test" --worktree --agent codex',
  ],
  async run(input, context) {
    const { caller } = context;
    const made = await startNew(
      { ...input, prompt: await promptOf(input.prompt, context) },
      caller,
    );
    const node =
      input.wait && !caller.inHook
        ? await (await import('./lib/fork/ready.ts')).untilReady(made.node)
        : made.node;
    const { hint, after } = arrival(made, input.go === true, context);
    const where = `${harmless(shortPath(node.cwd))}, in a new ${node.mode}`;
    return {
      json: node,
      text: (style) =>
        [`Started ${style.bold(node.name)} in ${where}.`, ...made.notes.map(style.dim), hint]
          .filter(Boolean)
          .join('\n'),
      after,
    };
  },
});
