import { clientsOf, type Pane } from './panes.ts';
import { literal, tmux } from './run.ts';

/** Puts text on the status line of whoever is nearest a pane of the caller's server, until a key. */
export async function tell(pane: string, text: string): Promise<void> {
  await tmux([['display-message', '-d', '0', '-t', pane, literal(text).replaceAll('%', '%%')]]);
}

/** Tells everyone who is not looking at the pane. False if someone is. */
export async function announce(pane: Pane, text: string, ms = 4000): Promise<boolean> {
  const clients = await clientsOf(pane);
  if (clients.some((client) => client.pane === pane.id)) return false;
  const message = literal(text).replaceAll('%', '%%');
  const shows = clients.map(({ name }) => ['display-message', '-d', `${ms}`, '-c', name, message]);
  // tmux 3.2 refuses -c, and without it tells the client that was used last.
  const toAny = ['display-message', '-d', `${ms}`, message];
  if (shows.length > 0) await tmux(shows, pane).catch(() => tmux([toAny], pane));
  return true;
}

/** Runs a program in a popup over a pane of the caller's server, until it ends. A failure stays to be read, but not Ctrl-C. */
export async function showPopup(pane: string, argv: string[]): Promise<void> {
  await tmux([
    [
      'display-popup',
      '-t',
      pane,
      '-EE',
      '-w',
      '90%',
      '-h',
      '85%',
      '-d',
      '#{pane_current_path}',
      ...['/bin/sh', '-c', '"$@" || [ $? = 130 ]', 'sh', ...argv],
    ],
  ]);
}
