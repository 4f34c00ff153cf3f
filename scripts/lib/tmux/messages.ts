import { clientsOf, type Pane } from './panes.ts';
import { literal, tmux } from './run.ts';

/** Puts text on the status line of whoever is nearest a pane of the caller's server, until a key. */
export async function tell(pane: string, text: string): Promise<void> {
  await tmux([['display-message', '-d', '0', '-t', pane, literal(text).replaceAll('%', '%%')]]);
}

/**
 * Tells everyone who is not looking at the pane, or at one of `except`, which say it themselves.
 * False if someone is looking at the pane.
 */
export async function announce(
  pane: Pane,
  text: string,
  ms = 4000,
  except: Pane[] = [],
): Promise<boolean> {
  const clients = await clientsOf(pane);
  if (clients.some((client) => client.pane === pane.id)) return false;
  const names = clients
    .filter(
      (client) => !except.some(({ id, socket }) => id === client.pane && socket === pane.socket),
    )
    .map(({ name }) => name);
  const message = literal(text).replaceAll('%', '%%');
  const show = (...flags: string[]): string[] => [
    'display-message',
    '-d',
    `${ms}`,
    ...flags,
    message,
  ];
  // Without -C, which came with 3.6, tmux stops drawing panes meanwhile. 3.2 refuses -c, and then
  // tells the client that was used last.
  if (names.length > 0)
    await tmux(
      names.map((name) => show('-C', '-c', name)),
      pane,
    )
      .catch(() =>
        tmux(
          names.map((name) => show('-c', name)),
          pane,
        ),
      )
      .catch(() => tmux([show()], pane));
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
