import { arrival } from '../cli/arrival.ts';
import { loadConfig } from '../config/load.ts';
import { startFork } from '../fork/fork.ts';
import { planFork } from '../fork/make-plan.ts';
import { worktreeNotes } from '../fork/workspace.ts';
import type { TurnRange } from '../history/dialogue.ts';
import { readLiveTree } from '../live/live-tree.ts';
import { ownSource, roomOf } from '../live/source.ts';
import { merge } from '../merge/merge.ts';
import { rememberOrigin } from '../navigate/back.ts';
import { checkout } from '../navigate/checkout.ts';
import { close } from '../navigate/close.ts';
import type { ListedNode } from '../navigate/list-open.ts';
import { findReadable } from '../resolve/resolve.ts';
import { attach } from '../send/attach.ts';
import { codeOf, ForkmuxError } from '../system/errors.ts';
import { shortPath } from '../system/paths.ts';
import { harmless, oneLine, plural } from '../system/text.ts';
import type { Pane } from '../tmux/panes.ts';
import { checkName, nameFrom } from '../tree/names.ts';
import type { NodeView } from '../tree/node.ts';
import { fileLines, totalsOf } from '../ui/code-changes.ts';
import { describeAttachment } from '../ui/dialogue.ts';
import { mergedText } from '../ui/merge.ts';
import { LineInput } from './line-input.ts';
import type { Item } from './listing.ts';
import type { Popup } from './popup.ts';

/** Goes to a fork. A past conversation stays as it is, so that one is forked. */
export async function jump(popup: Popup, item: Item): Promise<void> {
  if (!item.fork) return askToFork(popup, item);
  arrive(popup, await checkout({ name: item.id }, popup.context.caller));
}

/** Asks for a name and a first prompt, and keeps them if the fork is refused. */
export function askToFork(popup: Popup, item: Item, turn?: number): void {
  const { caller, style } = popup.context;
  const input = new LineInput('a name, then a first prompt; both optional', style);
  const title = item.fork?.name ?? oneLine(item.hit!.title, 50);
  const what = `${style.bold(harmless(title))}${turn ? ` at turn ${turn}` : ''}`;
  const question = (): string => `Fork ${what}${dir ? ` in ${harmless(shortPath(dir))}` : ''}`;
  let dir: string | undefined;
  let worktree = loadConfig().worktree;
  let toggled = false;

  const submit = (go: boolean): void =>
    popup.attempt(
      'Forking…',
      () =>
        fork(popup, item, input.value, {
          turn,
          go,
          dir,
          worktree: toggled ? worktree : undefined,
        }).catch(offerHere),
      (refusal) => ask(`${refusal}\n${question()}`),
    );
  const offerHere = (error: unknown): never => {
    if (codeOf(error) !== 'no_folder' || dir) throw error;
    dir = caller.cwd;
    throw new ForkmuxError('no_folder', 'Its folder is gone. It can open in yours instead.');
  };
  const ask = (text: string): void => {
    popup.sheet = {
      text,
      input,
      hints: () => [
        ['enter', 'fork and go'],
        ['tab', 'fork and stay'],
        ['^O', `worktree: ${worktree ? 'yes' : 'no'}`],
        ['esc', 'cancel'],
      ],
      answer(key) {
        if (key.name === 'enter') submit(true);
        else if (key.name === 'tab') submit(false);
        else if (key.name === 'ctrl+o') [worktree, toggled] = [!worktree, true];
        else input.press(key);
      },
    };
  };
  ask(question());
}

async function fork(
  popup: Popup,
  item: Item,
  typed: string,
  { turn, go, dir, worktree }: { turn?: number; go: boolean; dir?: string; worktree?: boolean },
): Promise<void> {
  const { caller, style } = popup.context;
  const [, name, prompt] = /^\s*(\S*)\s*(.*)$/s.exec(typed)!;
  const plan = await planFork(
    {
      from: item.id,
      name: name ? checkName(name) : undefined,
      nameLike: item.fork ? undefined : nameFrom(item.hit!.title.toLowerCase()),
      prompt,
      at: turn?.toString(),
      dir,
      worktree,
    },
    caller,
  );
  const made = await startFork(plan, { go });
  if (go) {
    if (item.hit) await rememberOrigin(made.node.id, plan, caller);
    return arrive(popup, made);
  }
  await popup.listing.look();
  popup.clearQuery();
  popup.listing.select(made.node.id);
  const done = `Forked ${style.bold(made.node.name)} from ${harmless(made.parentName)}.`;
  popup.say([done, ...made.notes.map(harmless)].join('\n'));
}

/** To the conversation that the popup was opened from: a hit's passage, or else the previewed turn, or all. */
export async function attachItem(popup: Popup, { id, hit }: Item, turn?: number): Promise<void> {
  const { caller } = popup.context;
  const liveTree = await readLiveTree();
  const reader = ownSource(liveTree, caller);
  if (!reader)
    throw new ForkmuxError(
      'no_conversation',
      'There is nothing to attach it to. Open this from a conversation.',
    );
  const turns: TurnRange[] | undefined = turn && turn !== hit?.turn ? [[turn, turn]] : undefined;
  popup.say(
    describeAttachment(
      await attach(await findReadable(liveTree, id, caller), {
        into: reader.id,
        limit: roomOf(reader),
        hit,
        turns,
      }),
    ),
  );
}

/** Into its parent, after showing what a dry run would bring. */
export async function askToMerge(popup: Popup, item: Item): Promise<void> {
  const { caller, style } = popup.context;
  const from = forkIn(item, 'merged').id;
  const { name, into, turns, changes, conflicts, notes } = await merge(
    { from, dryRun: true, conflicts: true },
    caller,
  );
  const brought = [plural(turns, 'turn'), ...(changes ? [totalsOf(changes, style)] : [])];
  const marked = `Conflict markers will be written in ${oneLine(conflicts.join(', '), 200)}.`;
  const question = [
    `Merge ${style.bold(harmless(name))} into ${style.bold(harmless(into.name))}? It brings ${brought.join(', ')}.`,
    ...(conflicts.length > 0 ? [style.red(marked)] : []),
    ...notes.map((note) => style.yellow(harmless(note))),
    ...(changes ? fileLines(changes, style, 4) : []),
  ];
  confirm(popup, question.join('\n'), 'merge', 'Merging…', async () => {
    // A conflict that has come up since the question is refused, since the user did not agree to it.
    popup.say(
      mergedText(await merge({ from, conflicts: conflicts.length > 0 }, caller), style, String),
    );
  });
}

export function askToClose(popup: Popup, item: Item): void {
  const { caller, style } = popup.context;
  const fork = forkIn(item, 'closed');
  const below = new Map([[fork.id, fork]]);
  for (const each of popup.listing.forks)
    if (below.has(each.parent ?? '')) below.set(each.id, each);
  const open = [...below.values()].filter(({ state }) => state !== 'stopped');
  if (fork.closed && open.length === 0)
    throw new ForkmuxError('already_closed', `"${fork.name}" is already closed. Enter reopens it.`);
  const names = (forks: ListedNode[]): string =>
    oneLine(forks.map(({ name }) => name).join(', '), 200);
  const others = open.filter((each) => each !== fork);
  const busy = open.filter(({ state }) => state === 'busy');
  const question = [
    `Close ${style.bold(harmless(fork.name))}${others.length > 0 ? ` and its open forks, ${names(others)}` : ''}?`,
    ...(busy.length > 0 ? [style.yellow(`Still at work: ${names(busy)}.`)] : []),
    style.dim('Conversations and worktrees are kept.'),
  ];
  confirm(popup, question.join('\n'), 'close', 'Closing…', async () => {
    const { closed, finish } = await close({ name: fork.id, force: others.length > 0 }, caller);
    const done = [
      `Closed ${closed.map(({ name }) => name).join(', ')}.`,
      ...(await worktreeNotes(closed)),
    ];
    const text = harmless(done.join('\n'));
    // The pane that the popup speaks for is about to go.
    if (open.some(({ current }) => current))
      return popup.leave({ json: closed, text: () => text, after: finish });
    await finish();
    popup.listing.select(fork.parent!);
    await popup.listing.look();
    popup.say(text);
  });
}

/** Only `y` agrees, so that a stray key or a second Enter does no harm. */
function confirm(
  popup: Popup,
  text: string,
  verb: string,
  doing: string,
  work: () => Promise<void>,
): void {
  popup.sheet = {
    text,
    hints: () => [
      ['y', verb],
      ['n', 'cancel'],
    ],
    answer(key) {
      popup.sheet = undefined;
      if (key.name === 'y' || key.name === 'Y') popup.attempt(doing, work);
    },
  };
}

function forkIn({ fork }: Item, done: string): ListedNode {
  if (fork?.parent) return fork;
  const what = fork ? 'the root of its tree' : 'a past conversation';
  throw new ForkmuxError('at_root', `This is ${what}, and only a fork can be ${done}. Select one.`);
}

function arrive(popup: Popup, place: { node: NodeView; pane: Pane; shown: boolean }): void {
  const { hint, after } = arrival(place, true, popup.context);
  if (hint) popup.say(harmless(hint));
  else popup.leave({ json: place.node, text: () => '', after });
}
