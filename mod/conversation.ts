import type { EngineInterface } from 'claude-code';
import { runLine } from './commands.ts';
import { placesOf, tryAsking } from './program.ts';
import type { Mail, ModEvent, Report } from './protocol.ts';

let mark: { after: string | null; at: number; uuid?: string } | undefined;
let reporting: Promise<unknown> = Promise.resolve();
let events: ModEvent[] = [];
let timer: { cancel(): void } | undefined;
let posting: Promise<unknown> = Promise.resolve();

/** Writes down what no file of the client says, for commands that run outside it. */
export function report($: EngineInterface): Promise<unknown> {
  reporting = reporting.catch(() => {}).then(() => writeReport($));
  return reporting;
}

/**
 * /rewind leaves the transcript as it was until the next input. A row that nobody sees or is sent
 * goes there now, under the message that was rewound to, and so every reader finds the right branch.
 */
export async function markRewind($: EngineInterface): Promise<unknown> {
  const after = await lastMessage($);
  mark = { after, at: Date.now() };
  // With no message left, the client would hang the row under the last old one.
  if (after === null) return report($);
  // The client takes only a name that is spelt out here and starts with the plugin's.
  const { uuid } = await $.session.append({
    message: { type: 'system', content: [], name: 'forkmux.rewound' },
  });
  mark.uuid = uuid;
  return report($);
}

async function lastMessage($: EngineInterface): Promise<string | null> {
  const messages = await $.session.messages({ last: 1 });
  if ('deny' in messages) throw new Error(messages.deny);
  return messages.at(-1)?.uuid ?? null;
}

async function writeReport($: EngineInterface): Promise<void> {
  const [{ client }, id, info, settings, mode, rules, last, usage] = await Promise.all([
    placesOf($),
    $.session.id(),
    $.session.info(),
    $.config.list(),
    $.state.get({ plugin: 'engine', key: 'mode' }),
    $.state.get({ plugin: 'engine', key: 'rules' }),
    lastMessage($),
    $.session.usage(),
  ]);
  const model = settings.find(({ key }) => key === 'model')?.value;
  const rulesOf = (wanted: string, from: RegExp): string[] | undefined =>
    rules.value?.rules
      .filter(({ behavior, source }) => behavior === wanted && from.test(source))
      .map(({ rule }) => rule);
  const report: Report = {
    id,
    cost: usage.cost?.usd,
    at: Date.now(),
    // The default has a label there, not a name.
    model: typeof model === 'string' && !/\s|^default$/i.test(model) ? model : undefined,
    agent: info.agentType,
    permissionMode: mode.value,
    denied: rulesOf('deny', /^(cli|session)/),
    allowed: rulesOf('allow', /^cli/),
    last: (mark?.after === last && mark.uuid) || last,
    emptiedAt: last === null && mark?.after === null ? mark.at : undefined,
  };
  await $.fs.write(`${client}.json`, JSON.stringify(report));
}

/** Passes an event on after `ms`, along with those that wait. Nobody waits for the program. */
export function post($: EngineInterface, event: ModEvent, ms: number): void {
  events.push({ ...event, at: Date.now() });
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
    else if ('environmentTo' in mail)
      await tryAsking($, { type: 'environment', to: mail.environmentTo });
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
