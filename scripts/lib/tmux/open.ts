import { rmSync } from 'node:fs';
import { messageOf } from '../system/errors.ts';
import { type Pane, PANE_FORMAT, PARKING, parsePane } from './panes.ts';
import { literal, tmux, type TmuxOptions } from './run.ts';
import { type Job, writeScript } from './script.ts';

/** Where a job opens. Only a session can do without a pane to open beside. */
export type Place =
  | { kind: 'session'; beside?: Pane; socket?: string; name?: string }
  | { kind: 'window' | 'pane' | 'parked' | 'respawn'; beside: Pane };

type Create = (command: string[], options?: TmuxOptions) => Promise<Pane>;

/** Opens a pane that runs the job, and leaves the user where they are. */
export async function openPane(title: string, place: Place, job: Job): Promise<Pane> {
  // get-forked names a root after its tmux session, which can be any text.

  const name = nameOf(title);
  const script = writeScript(job);
  const run = ['--', '/bin/sh', script, `forkmux-${job.tag}`];
  const socket = place.beside?.socket ?? ('socket' in place ? place.socket : undefined);
  const create: Create = async (command, options) => {
    const details = ['-d', '-P', '-F', PANE_FORMAT, '-c', literal(job.cwd)];
    // With destroy-unattached, a session that nobody is attached to yet would go at once.
    const session = command[0] === 'new-session' && command[2]!.replaceAll('##', '#');
    const keep = session ? [['set-option', '-t', `=${session}:`, 'destroy-unattached', 'off']] : [];
    const line = /^%\d+\t.*/m;
    return parsePane(
      line.exec(
        await tmux([[...command, ...details, ...run], ...keep], {
          socket,
          proof: line,
          ...options,
        }),
      )![0],
    );
  };
  try {
    switch (place.kind) {
      case 'session':
        return await inSession(nameOf(place.name ?? title), place.beside, job, create);
      case 'window':
        return await create(['new-window', '-t', `${place.beside.session}:`, '-n', name]);
      case 'pane':
        return await inSplit(place.beside, create);
      case 'parked':
        return await inParking(name, place.beside, create);
      case 'respawn':
        await tmux([['respawn-pane', '-k', '-t', place.beside.id, ...run]], { socket });
        return place.beside;
    }
  } catch (error) {
    rmSync(script, { force: true });
    throw error;
  }
}

/** Versions of tmux differ on whether they change, keep or refuse these in a name. */
const nameOf = (text: string): string => literal(text.replace(/[.:]/g, '_'));

/** Renames a pane's session and window, if they still have the name that they were opened with. */
export async function renamePlace(pane: Pane, was: string, name: string): Promise<void> {
  const window = await tmux([['display-message', '-p', '-t', pane.id, '#{window_name}']], pane);
  for (const [command, now] of [
    ['rename-window', window],
    ['rename-session', pane.sessionName],
  ] as const) {
    // Another session may have the name.
    if (now === nameOf(was))
      await tmux([[command, '-t', pane.id, nameOf(name)]], pane).catch(() => {});
  }
}

async function inSession(
  name: string,
  beside: Pane | undefined,
  job: Job,
  create: Create,
): Promise<Pane> {
  const { TMUX, TMUX_TMPDIR, PATH } = process.env;
  // A server that this starts keeps the client's environment, which must not name a conversation.
  const env = { ...job.env, ...JSON.parse(JSON.stringify({ TMUX, TMUX_TMPDIR, PATH })) };
  for (let attempt = 1; ; attempt++) {
    const session =
      attempt === 1 ? name : `${name}-${job.tag.slice(-4)}${attempt > 2 ? attempt : ''}`;
    try {
      return await create(['new-session', '-s', session, '-n', name, ...sizeOf(beside)], { env });
    } catch (error) {
      // A server whose last session has just closed turns a client away.
      if (attempt === 5 || !/duplicate session|server exited/.test(messageOf(error))) throw error;
    }
  }
}

async function inSplit(beside: Pane, create: Create): Promise<Pane> {
  const split = ['split-window', '-h', '-t', beside.id];
  const retile = (): Promise<string> => tmux([['select-layout', '-t', beside.id, 'tiled']], beside);
  const pane = await create(split).catch(async (error: unknown) => {
    if (!/no space/.test(messageOf(error))) throw error;
    await retile();
    return create(split);
  });
  // Halving a half again leaves too little room to work in.
  const width = await tmux([['display-message', '-p', '-t', pane.id, '#{pane_width}']], pane);
  if (Number(width) < 60 && Number(width) < pane.width / 2 - 1) await retile();
  return pane;
}

function inParking(name: string, beside: Pane, create: Create): Promise<Pane> {
  return create(['new-window', '-t', `=${PARKING}:`, '-n', name]).catch(() =>
    create(['new-session', '-s', PARKING, '-n', name, ...sizeOf(beside)]),
  );
}

function sizeOf(beside: Pane | undefined): string[] {
  return ['-x', String(beside?.width ?? 160), '-y', String(beside?.height ?? 48)];
}
