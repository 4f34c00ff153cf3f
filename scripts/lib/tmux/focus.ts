import { clientsOf, isParked, type Pane, samePane, type TmuxClient } from './panes.ts';
import { tmux } from './run.ts';

/** Takes the user from one pane to another. False if no terminal of theirs could be moved. */
export async function focus(target: Pane, from: Pane | undefined): Promise<boolean> {
  const own = from?.socket === target.socket ? await terminalAt(from) : undefined;
  const client = process.env.FORKMUX_CLIENT || own?.name;
  const seen =
    own && target.session === from?.session ? { ...target, session: own.session } : target;
  const left = own && own.session !== seen.session ? [keep(own.session)] : [];
  await tmux(
    [
      ...noteLeaving(own, from, target),
      ...select(seen),
      ...left,
      ...(client ? [switchTo(seen, client)] : []),
    ],
    target,
  );
  return Boolean(client);
}

/** Of several terminals, the user's is the one that shows the pane. Sessions in a group share their windows. */
async function terminalAt(from: Pane): Promise<TmuxClient | undefined> {
  const near = await clientsOf(from);
  const latest = (test: (client: TmuxClient) => boolean): TmuxClient | undefined =>
    near.filter(test).sort((a, b) => b.activity - a.activity)[0];
  const { FORKMUX_CLIENT: named } = process.env;
  return named
    ? latest(({ name }) => name === named)
    : (latest(({ pane }) => pane === from.id) ?? latest(({ session }) => session === from.session));
}

const previousOption = (terminal: TmuxClient | undefined): string =>
  `@forkmux_previous${terminal?.name.replace(/\W/g, '_') ?? ''}`;

const noteLeaving = (
  terminal: TmuxClient | undefined,
  from: Pane | undefined,
  to: Pane,
): string[][] =>
  from?.socket === to.socket && from.id !== to.id
    ? [['set-option', '-g', previousOption(terminal), from.id]]
    : [];

/** The id of the pane that forkmux last took this terminal away from. */
export async function previousPane(here: Pane | undefined): Promise<string> {
  const option = previousOption(here && (await terminalAt(here)));
  return tmux([['show-options', '-gqv', option]]).catch(() => '');
}

/** Trades places: `parked` takes the place of `shown`, which goes on running out of sight. */
export async function swap(parked: Pane, shown: Pane): Promise<Pane> {
  const slot = shown.slot || `${shown.server}${shown.id}`;
  const mark = ({ id }: Pane): string[] => ['set-option', '-p', '-t', id, '@forkmux_slot', slot];
  const trade = ['swap-pane', '-Z', '-s', parked.id, '-t', shown.id];
  const note = noteLeaving(await terminalAt(shown), shown, parked);
  await tmux([mark(parked), mark(shown), trade, ...note], shown);
  const { session, sessionName, window } = shown;
  return { ...parked, slot, session, sessionName, window };
}

/** The panes that take turns with this one in its place. */
export const slotMates = (pane: Pane, panes: Pane[]): Pane[] =>
  panes.filter((other) => pane.slot && other.slot === pane.slot && !samePane(other, pane));

/** Brings a parked pane back to its place, or to a window of its own if that place has gone. */
export async function reveal(pane: Pane, panes: Pane[], near: Pane | undefined): Promise<Pane> {
  if (!isParked(pane)) return pane;
  const shown = slotMates(pane, panes).find((other) => !isParked(other));
  if (shown) return swap(pane, shown);
  if (near?.socket !== pane.socket || isParked(near)) return pane;
  await tmux([['move-window', '-d', '-s', pane.window, '-t', `${near.session}:`]], pane);
  return { ...pane, session: near.session, sessionName: near.sessionName };
}

/**
 * Kills panes, having moved whoever looks at them to `refuge`. One of them may hold this process,
 * so each server gets a single call, and `own` goes last.
 */
export async function killPanes(
  panes: Pane[],
  refuge: Pane | undefined,
  own: Pane | undefined,
): Promise<void> {
  const ordered = panes.toSorted((a, b) => Number(samePane(a, own)) - Number(samePane(b, own)));
  const sockets = new Set(ordered.toReversed().map(({ socket }) => socket));
  for (const socket of [...sockets].reverse()) {
    const here = ordered.filter((pane) => pane.socket === socket);
    const moves = refuge?.socket === socket ? await movesTo(refuge, here, own) : [];
    // Pane ids are not reused while a server lives, so a target that has gone can do no harm.
    const kills = here.map(({ id }) => ['if-shell', '-F', '1', `kill-pane -t ${id}`]);
    await tmux([...moves, ...kills], { socket }).catch(() => {});
  }
}

async function movesTo(refuge: Pane, closing: Pane[], own: Pane | undefined): Promise<string[][]> {
  const watching = (await clientsOf(refuge)).filter(({ pane }) =>
    closing.some(({ id }) => id === pane),
  );
  if (watching.length === 0 && !closing.some((pane) => samePane(pane, own))) return [];
  if (watching.length === 0) return select(refuge);
  // A terminal whose own session has that window, as one in a group does, stays in it.
  return watching.flatMap(({ name, session, pane }) => {
    const seen =
      closing.find(({ id }) => id === pane)!.session === refuge.session
        ? { ...refuge, session }
        : refuge;
    return [...select(seen), switchTo(seen, name)];
  });
}

/** With destroy-unattached, tmux would end the session that a terminal leaves, and all that runs in it. */
const keep = (session: string): string[] => [
  ...['if-shell', '-F', '-t', `${session}:`],
  '#{&&:#{m/r:^(1|on)$,#{destroy-unattached}},#{==:#{session_grouped},0}}',
  `set-option -t '${session}:' destroy-unattached off`,
];

const select = ({ session, window, id }: Pane): string[][] => [
  ['select-window', '-t', `${session}:${window}`],
  ['select-pane', '-t', id],
];

const switchTo = (pane: Pane, client: string): string[] => [
  'switch-client',
  '-c',
  client,
  '-t',
  pane.session,
];

/** Gives each borrowed place back, takes the user to `refuge`, and kills the panes. */
export async function vacate(
  all: Pane[],
  panes: Pane[],
  refuge: Pane | undefined,
  own: Pane | undefined,
): Promise<void> {
  let target = refuge;
  for (const pane of panes.filter((pane) => !isParked(pane))) {
    const waiting = slotMates(pane, all).filter((other) => !panes.includes(other));
    const heir = waiting.find((other) => other === refuge) ?? waiting[0];
    const shown = heir && (await swap(heir, pane));
    if (heir === refuge) target = shown;
  }
  if (target && own && panes.includes(own))
    target = await reveal(
      target,
      all.filter((pane) => !panes.includes(pane)),
      own,
    );
  await killPanes(panes, target, own);
}
