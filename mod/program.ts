import type { EngineInterface } from 'claude-code';
import type { Reply, Request } from './protocol.ts';

export interface Places {
  launcher: string;
  catalog: string;
  inbox: string;
  /** Of this client: its report is this with `.json`, and its mail is in it. */
  client: string;
  pid: string;
}

type Token = Parameters<EngineInterface['process']['close']>[0]['token'];

/** A running `forkmux mod`. */
export interface Connection {
  token: Token;
  unread: string;
  errors: string;
}

let places: Promise<Places> | undefined;
let hasComplained = false;

export function placesOf($: EngineInterface): Promise<Places> {
  places ??= findPlaces($);
  return places;
}

async function findPlaces($: EngineInterface): Promise<Places> {
  const [home, dataHome, cacheHome, isPackage, { CLAUDE_PID: pid = '' }] = await Promise.all([
    $.env.get('HOME'),
    $.env.get('XDG_DATA_HOME'),
    $.env.get('XDG_CACHE_HOME'),
    $.fs.exists(`${$.plugin.root}/bin/forkmux`),
    $.process.hookEnv(),
  ]);
  const data = `${dataHome || `${home}/.local/share`}/forkmux`;
  const program = isPackage
    ? $.plugin.root
    : (await $.fs.read(`${$.plugin.root}/program.txt`)).replace(/^~/, () => home ?? '');
  return {
    launcher: `${program}/bin/forkmux`,
    catalog: `${program}/dist/catalog.json`,
    inbox: `${data}/inbox`,
    client: `${cacheHome || `${home}/.cache`}/forkmux/clients/${pid}`,
    pid,
  };
}

export async function connect($: EngineInterface): Promise<Connection> {
  const [{ launcher }, env] = await Promise.all([placesOf($), $.process.hookEnv()]);
  const { token } = await $.process.open({ argv: [launcher, 'mod', 'claude'], env });
  return { token, unread: '', errors: '' };
}

export async function ask($: EngineInterface, to: Connection, request: Request): Promise<Reply> {
  await $.process.send({ token: to.token, text: `${JSON.stringify(request)}\n` });
  return nextReply($, to);
}

export async function nextReply($: EngineInterface, from: Connection): Promise<Reply> {
  while (!from.unread.includes('\n')) {
    const piece = await $.process.read({ token: from.token });
    if ('exit' in piece) throw new Error(from.errors.trim().slice(-300) || 'its program ended');
    if ('text' in piece) from[piece.stream === 'stdout' ? 'unread' : 'errors'] += piece.text;
  }
  const end = from.unread.indexOf('\n');
  const line = from.unread.slice(0, end);
  from.unread = from.unread.slice(end + 1);
  return JSON.parse(line) as Reply;
}

/** Lets the program finish what it is doing. */
export async function hangUp($: EngineInterface, { token }: Connection): Promise<void> {
  try {
    await $.process.end({ token });
    while (!('exit' in (await $.process.read({ token }))));
    await $.process.close({ token });
  } catch {
    // It has gone already.
  }
}

/** One request. A failure costs only its answer. */
export async function tryAsking($: EngineInterface, request: Request): Promise<Reply> {
  let connection: Connection | undefined;
  try {
    connection = await connect($);
    const reply = await ask($, connection, request);
    if (reply.warning) $.ui.toast(reply.warning, { timeoutMs: 10_000 });
    return reply;
  } catch (error) {
    complainOnce($, error);
    return {};
  } finally {
    if (connection) void hangUp($, connection);
  }
}

export function complainOnce($: EngineInterface, error: unknown): void {
  if (!hasComplained) $.ui.log(`${troubleText(error)} Prompts go through without it.`);
  hasComplained = true;
}

export function troubleText(error: unknown): string {
  const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, ' ');
  return `forkmux is not working: ${cause.replace(/\.$/, '')}. Run forkmux install to mend it.`;
}
