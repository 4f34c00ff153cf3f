import type { EngineInterface } from 'claude-code';
import {
  ask,
  connect,
  type Connection,
  hangUp,
  nextReply,
  placesOf,
  troubleText,
} from './program.ts';
import type { Reply } from './protocol.ts';
import { PANE, showAnswer, showPane } from './view.tsx';

interface Command {
  slashes: string[];
  classic?: string;
  immediate?: boolean;
}

/** How long the program waits for a command that is being typed. */
const STANDBY_MS = 20_000;

let catalog: Command[] | undefined;
/** Started while a command is typed, so that Enter does not wait for Node. It answers in order. */
let standby: { connection: Promise<Connection>; timer: { cancel(): void } } | undefined;
let columns = 80;
let watching: Connection | undefined;

/** The command of ours that a line may be. Only the program can tell it from one of the user's. */
export async function commandIn($: EngineInterface, line: string): Promise<Command | undefined> {
  const name = /^\/(?:forkmux:)?([\w-]+)(?:\s|$)/.exec(line)?.[1];
  if (!name) return undefined;
  catalog ??= JSON.parse(await $.fs.read((await placesOf($)).catalog)) as Command[];
  return catalog.find(({ slashes, classic }) => slashes.includes(name) || name === classic);
}

export async function complete($: EngineInterface, line: string): Promise<Reply['suggestions']> {
  if (!(await commandIn($, line))) return endStandby($);
  const ready = takeStandby($);
  const asked = ready.then((connection) => ask($, connection, { type: 'complete', line }));
  const connection = asked.then(() => ready);
  connection.catch(() => {});
  standby = { connection, timer: $.clock.after(STANDBY_MS, () => endStandby($)) };
  const { suggestions } = await asked;
  // While the name is still being typed, the program has only been started.
  return /\s/.test(line) ? suggestions : [];
}

function takeStandby($: EngineInterface): Promise<Connection> {
  const taken = standby;
  standby = undefined;
  taken?.timer.cancel();
  return taken ? taken.connection.catch(() => connect($)) : connect($);
}

function endStandby($: EngineInterface): undefined {
  if (standby)
    void takeStandby($).then(
      (connection) => hangUp($, connection),
      () => {},
    );
}

export function setColumns(count: number | undefined): void {
  columns = count ?? columns;
}

/** Runs any slash command. The client passes those that we run to no hook of ours. */
export async function runLine($: EngineInterface, line: string): Promise<void> {
  if ((await commandIn($, line)) && (await runCommand($, line))) return;
  const [, command = '', args] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
  await $.command.run({ command, args });
}

/** Runs a slash command and shows its answer. False if it turns out to be the user's own. */
export async function runCommand($: EngineInterface, line: string): Promise<boolean> {
  let connection: Connection | undefined;
  try {
    connection = await takeStandby($);
    const reply = await ask($, connection, { type: 'command', line, columns });
    if (reply.foreign) return false;
    if (reply.live) {
      void watch($, connection, reply);
      connection = undefined;
    } else if (reply.terminal) {
      const [{ launcher }, env] = await Promise.all([placesOf($), $.process.hookEnv()]);
      await $.process.run([launcher, ...reply.terminal], { env, terminal: true });
    } else await showAnswer($, line, reply);
  } catch (error) {
    const rest = [{ text: troubleText(error) }];
    await showAnswer($, line, { failed: true, lines: [{ lead: [], rest }] });
  } finally {
    if (connection) void hangUp($, connection);
  }
  return true;
}

async function watch($: EngineInterface, connection: Connection, first: Reply): Promise<void> {
  stopWatching($);
  watching = connection;
  try {
    for (let reply = first; watching === connection; reply = await nextReply($, connection))
      await showPane($, reply, reply === first);
  } catch {
    if (watching === connection) await $.ui.close({ id: PANE });
  }
}

export function stopWatching($: EngineInterface): void {
  if (watching) void $.process.close({ token: watching.token }).catch(() => {});
  watching = undefined;
}
