import { harmless } from '../system/text.ts';
import type { Pane } from '../tmux/panes.ts';
import { attachCommand, attachTerminal, callerSocket } from '../tmux/run.ts';
import type { NodeView } from '../tree/node.ts';
import type { Context, Result } from './command.ts';

/** Outside tmux, attaches the user's terminal to a pane if they asked to go there, or says how. */
export function arrival(
  { pane, shown }: { pane: Pane; shown: boolean },
  go: boolean,
  { interactive, caller }: Context,
): { hint?: string; after?: Result['after'] } {
  if (shown || callerSocket() === pane.socket) return {};
  if (go && interactive && !callerSocket())
    return { after: () => attachTerminal(pane.id, pane.socket) };
  return {
    hint: `${caller.inHook ? 'To see it, run this in another terminal' : 'Go there with'}: ${attachCommand(pane)}`,
  };
}

/** A pane that is in no tree has only its id. */
export type Arrived = Partial<NodeView> & Pick<NodeView, 'pane_id'>;

/** The result of a command that only takes the user somewhere. */
export function arrived(
  place: { node?: NodeView; pane: Pane; shown: boolean; reopened?: boolean },
  context: Context,
): Result<Arrived> {
  const { hint, after } = arrival(place, true, context);
  const { node, pane, reopened } = place;
  const name = harmless(node?.name ?? `pane ${pane.id}`);
  const line = reopened ? `Reopened ${name}.` : hint ? `${name} is open.` : `Switched to ${name}.`;
  return {
    json: node ?? { pane_id: pane.id },
    text: () => [line, hint].filter(Boolean).join('\n'),
    after,
  };
}
