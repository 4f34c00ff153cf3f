import { callerAt } from '../live/caller.ts';
import { listOpen } from '../navigate/list-open.ts';
import { UsageError } from '../system/errors.ts';
import { makeStyle, type Style } from '../ui/style.ts';
import { drawTree } from '../ui/tree.ts';
import type { Arrived } from './arrival.ts';
import type { Context, Result } from './command.ts';

/** For a bare `checkout` with no terminal: buttons in the mod, and elsewhere a list. */
export async function offerChoice(
  from: string | undefined,
  { caller }: Context,
): Promise<Result<Arrived>> {
  const nodes = await listOpen(callerAt(caller, from));
  if (!caller.viaMod || nodes.length < 2)
    throw new UsageError(
      `Say where to go, with forkmux checkout NAME.\n${drawTree(nodes, makeStyle(false))}`.trim(),
    );
  const rows = (style: Style): string[] => drawTree(nodes, style, 'short').split('\n');
  return {
    json: { pane_id: null },
    text: () => 'Choose where to go.',
    choices: (style) =>
      rows(style).flatMap((label, at) =>
        nodes[at]!.current ? [] : { label, actions: { go: `checkout ${nodes[at]!.id}` } },
      ),
  };
}
