import type { EngineInterface } from 'claude-code';
import { runLine } from './commands.ts';
import { placesOf, tryAsking } from './program.ts';
import type { Mail, ModEvent, Report } from './protocol.ts';

let rewound: Report['rewound'];
let reporting: Promise<unknown> = Promise.resolve();
let events: ModEvent[] = [];
let timer: { cancel(): void } | undefined;
let posting: Promise<unknown> = Promise.resolve();

/** Writes down what no file of the client says, for commands that run outside it. */
export function report($: EngineInterface, change?: 'rewound' | 'replaced'): Promise<unknown> {
  reporting = reporting.catch(() => {}).then(() => writeReport($, change));
  return reporting;
}

async function writeReport($: EngineInterface, change?: 'rewound' | 'replaced'): Promise<void> {
  const [{ client }, id, model, mode, messages] = await Promise.all([
    placesOf($),
    $.session.id(),
    $.session.model(),
    $.state.get({ plugin: 'engine', key: 'mode' }),
    $.session.messages({ last: 1 }),
  ]);
  if ('deny' in messages) throw new Error(messages.deny);
  const last = messages.at(-1)?.uuid ?? null;
  if (change) rewound = undefined;
  if (change === 'rewound') {
    const { size } = await $.fs.stat((await $.session.info()).transcriptPath);
    rewound = { to: last, bytes: size };
  }
  const report: Report = { id, at: Date.now(), model, permissionMode: mode.value, last, rewound };
  await $.fs.write(`${client}.json`, JSON.stringify(report));
}

/** Passes an event on after `ms`, along with those that wait. Nobody waits for the program. */
export function post($: EngineInterface, event: ModEvent, ms: number): void {
  events.push(event);
  timer?.cancel();
  timer = $.clock.after(ms, () => void flush($));
}

export function flush($: EngineInterface): Promise<unknown> {
  const due = events;
  events = [];
  if (due.length > 0) posting = posting.then(() => tryAsking($, { type: 'events', events: due }));
  return posting;
}

/** What waits for the model. With an empty inbox, no process starts. */
export async function letters($: EngineInterface): Promise<string[]> {
  const [{ inbox }, id] = await Promise.all([placesOf($), $.session.id()]);
  if ((await namesIn($, `${inbox}/${encodeURIComponent(id)}`, '.txt')).length === 0) return [];
  return (await tryAsking($, { type: 'letters' })).context ?? [];
}

export async function takeMail($: EngineInterface): Promise<void> {
  const { client } = await placesOf($);
  for (const name of await namesIn($, client, '.json')) {
    // A sender that gives up takes its mail back in the same way, so only one of us gets it.
    const taken = `${client}/${name}.taken`;
    await $.fs.rename(`${client}/${name}`, taken);
    const mail = JSON.parse(await $.fs.read(taken)) as Mail;
    await $.fs.remove(taken);
    if ('notice' in mail) $.ui.toast(mail.notice, { timeoutMs: 8000 });
    else if (mail.id === (await $.session.id())) await submit($, mail.submit);
  }
}

/** The client passes our own prompts to no hook of ours, so this one's letters go just before it. */
async function submit($: EngineInterface, text: string): Promise<void> {
  if (/^\/[\w:-]+(\s|$)/.test(text)) return runLine($, text);
  for (const letter of await letters($))
    await $.session.append({
      message: { type: 'user', content: [{ type: 'text', text: letter }] },
    });
  post($, { kind: 'prompt', prompt: text }, 250);
  await $.prompt.submit({ text, asUser: true });
}

async function namesIn($: EngineInterface, folder: string, ending: string): Promise<string[]> {
  const entries = (await $.fs.exists(folder)) ? await $.fs.list(folder) : [];
  return entries
    .map(({ name }) => name)
    .filter((name) => name.endsWith(ending))
    .sort();
}
