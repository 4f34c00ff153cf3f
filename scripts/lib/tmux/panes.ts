import { codeOf } from '../system/errors.ts';
import { harmless } from '../system/text.ts';
import { tmux } from './run.ts';

/** Panes that gave up their place to a branch wait in this session, still running. */
export const PARKING = 'forkmux-parked';

export interface Pane {
  id: string;
  socket: string;
  /** Names one run of the server, since pane ids start again with each. */
  server: string;
  pid: number;
  session: string;
  sessionName: string;
  window: string;
  width: number;
  height: number;
  /** Its program failed, and the pane stays to show why. */
  dead: boolean;
  /** Set only on panes that forkmux opened. */
  tag: string;
  /** What the tree needs to know of it, should forks.json be lost. */
  record: string;
  /** Shared by the panes that take turns in one place. */
  slot: string;
  /** As its program last set it. */
  title: string;
}

const FIELDS = [
  'pane_id',
  'pid}:#{start_time',
  'pane_pid',
  'session_id',
  'window_id',
  'session_attached',
  'window_width',
  'window_height',
  'pane_dead}:#{pane_dead_status}#{pane_dead_signal',
  // A pane tags itself as it starts. Until then, the tag is the last word of its command.
  '?@forkmux_id,#{@forkmux_id},#{?#{m:* forkmux-*,#{pane_start_command}},#{s/^.* forkmux-//:pane_start_command},}',
  '@forkmux_node',
  '@forkmux_slot',
  'pane_title',
  'session_name',
  'socket_path',
];
export const PANE_FORMAT = FIELDS.map((field) => `#{${field}}`).join('\t');

/** A server's panes: none if it is not running. */
export async function listPanes(socket?: string): Promise<Pane[]> {
  const list = (...first: string[][]): Promise<string> =>
    tmux([...first, ['list-panes', '-a', '-F', PANE_FORMAT]], { socket }).catch(
      (error: unknown) => {
        if (codeOf(error) === 'no_server' || codeOf(error) === 'no_tmux') return '';
        throw error;
      },
    );
  let output = await list();
  // Dead with no status: tmux has missed the exit (see `REAP`), which may have been a clean one.
  if (output.includes('\t1:\t')) output = await list(['run-shell', 'true']);
  // A window that is in several sessions is listed for each. The one that someone sees counts.
  const panes = new Map<string, Pane>();
  for (const line of output.split('\n').filter((line) => /^%\d+\t/.test(line))) {
    const { attached, ...pane } = parsePane(line);
    if (attached || !panes.has(pane.id)) panes.set(pane.id, pane);
  }
  return [...panes.values()];
}

export function parsePane(line: string): Pane & { attached: boolean } {
  const fields = line.split('\t');
  const next = (): string => fields.shift() ?? '';
  return {
    id: next(),
    server: next(),
    pid: Number(next()),
    session: next(),
    window: next(),
    attached: next() !== '0',
    width: Number(next()),
    height: Number(next()),
    dead: next().startsWith('1'),
    tag: next().match(/^[\w-]+$/)?.[0] ?? '',
    record: next(),
    slot: next(),
    title: next(),
    sessionName: next(),
    socket: fields.join('\t'),
  };
}

export const isParked = (pane: Pane): boolean => pane.sessionName === PARKING;

export const samePane = (one: Pane | undefined, other: Pane | undefined): boolean =>
  one !== undefined && one.id === other?.id && one.socket === other.socket;

/** The text in a pane, with `history` lines from above it. Empty if the pane has gone. */
export async function screenOf(pane: Pane, history = 0): Promise<string> {
  const capture = ['capture-pane', '-p', '-J', '-S', String(-history), '-t', pane.id];
  return harmless(await tmux([capture], pane).catch(() => '')).trimEnd();
}

/** The same without history, with its colours and no other escape code. */
export async function colouredScreenOf(pane: Pane): Promise<string> {
  const text = await tmux([['capture-pane', '-p', '-e', '-t', pane.id]], pane).catch(() => '');
  return text
    .split(/(\x1b\[[\d;:]*m)/)
    .map((part, at) => (at % 2 ? part : harmless(part)))
    .join('');
}

/** What a program that failed printed last. */
export async function lastOutput(pane: Pane): Promise<string> {
  const lines = (await screenOf(pane, 100)).split('\n').map((line) => line.trimEnd());
  return lines
    .filter((line) => line && !line.startsWith('Pane is dead'))
    .slice(-10)
    .join('\n');
}

export async function setPaneOptions(pane: Pane, options: Record<string, string>): Promise<void> {
  await tmux(
    Object.entries(options).map((option) => ['set-option', '-p', '-t', pane.id, '--', ...option]),
    pane,
  );
}

/** How many columns a pane of the caller's server has. */
export async function columnsOf(pane: string): Promise<number | undefined> {
  const asked = tmux([['display-message', '-p', '-t', pane, '#{pane_width}']]);
  return Number(await asked.catch(() => '')) || undefined;
}

/** The folders that the programs in the caller's tmux server are in. None without a server. */
export async function paneFolders(): Promise<string[]> {
  const output = await tmux([['list-panes', '-a', '-F', '#{pane_current_path}']]).catch(() => '');
  return output.split('\n').filter(Boolean);
}

/** Keeps a pane on the screen when its program ends, until `letGo` or its next launch. */
export async function hold(pane: Pane): Promise<void> {
  await tmux([['set-option', '-p', '-t', pane.id, 'remain-on-exit', 'on']], pane);
}

export async function letGo(pane: Pane): Promise<void> {
  const value = pane.tag ? ['remain-on-exit', 'failed'] : ['-u', 'remain-on-exit'];
  await tmux([['set-option', '-p', '-t', pane.id, ...value]], pane);
}

export interface TmuxClient {
  name: string;
  session: string;
  pane: string;
  activity: number;
}

/** The terminals that are attached to a pane's server. */
export async function clientsOf({ socket }: Pane): Promise<TmuxClient[]> {
  const format = '#{session_id}\t#{pane_id}\t#{client_activity}\t#{client_name}';
  const lines = (await tmux([['list-clients', '-F', format]], { socket })).split('\n');
  return lines.filter(Boolean).map((line) => {
    const [session = '', pane = '', activity, name = ''] = line.split('\t');
    return { name, session, pane, activity: Number(activity) };
  });
}
