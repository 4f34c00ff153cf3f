import type { Item } from './listing.ts';
import type { Binding, Popup } from './popup.ts';
import type { Hint } from './sheet.ts';

type Actions = typeof import('./actions.ts');

/** The code that changes things is loaded by the first key that needs it. */
const act =
  (doing: string, action: (actions: Actions, popup: Popup, item: Item) => unknown) =>
  (popup: Popup): void => {
    const item = popup.listing.selected;
    if (item) popup.attempt(doing, async () => action(await import('./actions.ts'), popup, item));
  };

function forkAtTurn(popup: Popup): void {
  const { turn } = popup.preview;
  if (turn) return act('', ({ askToFork }, popup, item) => askToFork(popup, item, turn))(popup);
  popup.preview.wanted = 'turns';
  popup.say('Choose a turn with ← and →, then press ^T again.');
}

function attachHere(popup: Popup): void {
  const { turn } = popup.preview;
  act('Attaching…', ({ attachItem }, popup, item) => attachItem(popup, item, turn))(popup);
}

function toggleDiff(popup: Popup): void {
  const { preview } = popup;
  if (preview.views.includes('diff')) preview.wanted = preview.view === 'diff' ? undefined : 'diff';
  else popup.say('A diff compares a fork with its parent. Select a fork.');
}

function toggleClosed(popup: Popup): void {
  const { listing } = popup;
  listing.withClosed = !listing.withClosed;
  popup.attempt('', async () => {
    await listing.look();
    popup.say(`Closed forks are ${listing.withClosed ? 'shown' : 'hidden'}.`);
  });
}

/** Letters search, so every command is a control key. Ctrl-A and Ctrl-B are left to tmux. */
export const BINDINGS: Binding[] = [
  { keys: ['up', 'ctrl+p'], help: ['↑ ↓', 'select'], press: ({ listing }) => listing.move(-1) },
  { keys: ['down', 'ctrl+n'], press: ({ listing }) => listing.move(1) },
  {
    keys: ['enter'],
    help: ['enter', 'go there; fork a past conversation'],
    press: act('Opening…', ({ jump }, popup, item) => jump(popup, item)),
  },
  {
    keys: ['tab'],
    help: ['tab', 'preview its screen, turns or diff'],
    press: ({ preview }) => preview.stepView(1),
  },
  { keys: ['shift+tab'], press: ({ preview }) => preview.stepView(-1) },
  { keys: ['left'], help: ['← →', 'choose a turn'], press: ({ preview }) => preview.stepTurn(-1) },
  { keys: ['right'], press: ({ preview }) => preview.stepTurn(1) },
  {
    keys: ['pageup'],
    help: ['pgup pgdn', 'scroll the preview'],
    press: ({ preview }) => preview.scroll(-10),
  },
  { keys: ['pagedown'], press: ({ preview }) => preview.scroll(10) },
  {
    keys: ['ctrl+f'],
    help: ['^F', 'fork'],
    press: act('', ({ askToFork }, popup, item) => askToFork(popup, item)),
  },
  { keys: ['ctrl+t'], help: ['^T', 'fork at the previewed turn'], press: forkAtTurn },
  {
    keys: ['ctrl+r'],
    help: ['^R', 'attach the passage or previewed turn to yours'],
    press: attachHere,
  },
  { keys: ['ctrl+d'], help: ['^D', 'diff against its parent'], press: toggleDiff },
  {
    keys: ['ctrl+g'],
    help: ['^G', 'merge into its parent, after a question'],
    press: act('Comparing…', ({ askToMerge }, popup, item) => askToMerge(popup, item)),
  },
  {
    keys: ['ctrl+x'],
    help: ['^X', 'close, after a question'],
    press: act('', ({ askToClose }, popup, item) => askToClose(popup, item)),
  },
  { keys: ['ctrl+o'], help: ['^O', 'show or hide closed forks'], press: toggleClosed },
  {
    keys: ['escape'],
    help: ['esc', 'clear the search, then leave'],
    press: (popup) => (popup.listing.query ? popup.clearQuery() : popup.leave()),
  },
];

/** The keys that apply to the selection, the most wanted first. */
export function hintsFor({ listing: { selected, query }, preview }: Popup): Hint[] {
  const last: Hint = query ? ['esc', 'clear'] : ['?', 'keys'];
  if (!selected) return query ? [last] : [['esc', 'leave'], last];
  const { fork } = selected;
  const hints: (Hint | false | undefined)[] = [
    ['enter', !fork ? 'fork' : fork.state === 'stopped' ? 'reopen' : 'go'],
    fork && ['^F', 'fork'],
    selected.hit && ['^R', 'attach'],
    preview.view === 'turns' && ['^T', 'fork at turn'],
    preview.view === 'turns' && ['←→', 'turn'],
    ...(fork?.parent
      ? ([['^D', 'diff'], ['^G', 'merge'], !fork.closed && ['^X', 'close']] satisfies (
          Hint | false
        )[])
      : []),
    preview.views.length > 1 && ['tab', 'view'],
    last,
  ];
  return hints.filter((hint): hint is Hint => Boolean(hint));
}
