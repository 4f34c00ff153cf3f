// forkmux inside Claude Code. It passes events and typed text to the program, and draws the answers.
import type { EngineInterface, Register } from 'claude-code';
import { commandIn, complete, runCommand, runLine, setColumns, stopWatching } from './commands.ts';
import { flush, letters, markRewind, post, report, takeMail } from './conversation.ts';
import { detached, runDetachedJobs } from './detached.ts';
import { complainOnce, placesOf } from './program.ts';
import { OLDER_NAME, OLDEST_CLIENT } from './protocol.ts';
import { drawAnswer, drawOffer, drawPane, offer, PANE } from './view.tsx';

/** Events wait this long, so that no process of ours competes with a start or a request. */
const AFTER_START_MS = 1000;
const AFTER_PROMPT_MS = 250;
const SOON_MS = 20;
const MAIL_MS = 500;

let isActive = false;
let isInTurn = false;
let hadTurn = false;

/**
 * Our hooks stand down where this variable has their client's pid, and so does a second copy of the
 * mod. A client that this one starts has another pid.
 */
async function claim($: EngineInterface): Promise<void> {
  const { version } = await $.session.version();
  if (version.localeCompare(OLDEST_CLIENT, 'en', { numeric: true }) < 0) return;
  const [{ pid }, claimed] = await Promise.all([placesOf($), $.env.get('FORKMUX_MOD_OF')]);
  const own = `${pid} ${$.plugin.root}`;
  if (claimed?.startsWith(`${pid} `) && claimed !== own) return;
  await report($);
  isActive = !(await $.env.set('FORKMUX_MOD_OF', own)).deny;
}

async function release($: EngineInterface): Promise<void> {
  if (!isActive) return;
  isActive = false;
  await $.env.set('FORKMUX_MOD_OF', undefined);
  await $.fs.remove(`${(await placesOf($)).client}.json`);
}

/** The client would keep a command file for the end of the turn, so its Enter is taken instead. */
async function runDuringTurn($: EngineInterface, line: string): Promise<void> {
  // If the key went on all the same, as it does when we are slow, the client has the command.
  if ((await $.prompt.read()).text !== line) return;
  await $.prompt.fill({ text: '' });
  await runLine($, line);
}

function inBackground($: EngineInterface, work: Promise<unknown>): void {
  work.catch((error: unknown) => complainOnce($, error));
}

export const register: Register = (on) => {
  // Where an organisation's guard keeps this event from us, our hook handles the first start.
  on('classic.SessionStart', async ($, e, next) => {
    if (!isActive) {
      await claim($).catch(() => {});
      // A fork's files are known already. Any other must have them recorded before its first edit.
      const ms = e.source === 'fork' ? AFTER_START_MS : SOON_MS;
      if (isActive) post($, { kind: 'start', source: e.source }, ms);
    }
    return next(e);
  });

  on('session.start', async ($, e, next) => {
    // With no terminal to draw on, the hooks answer.
    if (!e.isInteractive) await release($);
    else if (!isActive) await claim($).catch(() => {});
    if (isActive) {
      $.clock.every(MAIL_MS, () => void takeMail($).catch(() => {}));
      void runDetachedJobs();
    }
    return next(e);
  });

  on('session.end', async ($, e, next) => {
    if (isActive) await flush($);
    return next(e);
  });

  on('session.load', async ($, e, next) => {
    const loaded = await next(e);
    if (!isActive || 'skip' in loaded) return loaded;
    const isRewind = e.id !== undefined && e.messages !== undefined;
    await (isRewind ? markRewind($) : report($));
    const source = e.id ? 'resume' : e.messages?.length ? 'fork' : 'clear';
    if (!isRewind) post($, { kind: 'start', source }, SOON_MS);
    return loaded;
  });

  on('session.compact', async ($, e, next) => {
    const compacted = await next(e);
    if (isActive && !e.agentId && !('skip' in compacted))
      post($, { kind: 'start', source: 'compact' }, SOON_MS);
    return compacted;
  });

  on('state.set', { plugin: 'engine', key: 'mode' }, async ($, e, next) => {
    const set = await next(e);
    if (isActive) inBackground($, report($));
    return set;
  });

  on('session.state', ($, e, next) => {
    if (isActive && e.status === 'idle') inBackground($, report($));
    // A slash command makes the client busy too, which is news to nobody.
    if (isActive && hadTurn) {
      const ms = e.status === 'busy' ? AFTER_PROMPT_MS : SOON_MS;
      post($, { kind: 'state', state: e.status, detail: e.waitingFor }, ms);
    }
    if (e.status === 'idle') hadTurn = isInTurn;
    return next(e);
  });

  on('turn.start', ($, e, next) => {
    if (isActive && !e.agentId) {
      isInTurn = hadTurn = true;
      post($, { kind: 'state', state: 'busy' }, AFTER_PROMPT_MS);
    }
    return next(e);
  });

  on('turn.complete', ($, e, next) => {
    if (isActive && !e.agentId) {
      isInTurn = false;
      post($, { kind: 'stop' }, SOON_MS);
    }
    return next(e);
  });

  on('prompt.submit', async ($, e, next) => {
    if (!isActive) return next(e);
    offer($, []);
    const context = await letters($);
    post($, { kind: 'prompt', prompt: e.text }, AFTER_PROMPT_MS);
    return next(context.length > 0 ? { ...e, context: [...(e.context ?? []), ...context] } : e);
  });

  on('command.run', async ($, e, next) => {
    const line = `/${e.command} ${e.args}`.trimEnd();
    const isOurs = isActive && (await commandIn($, line).catch(() => undefined));
    setColumns(e.presentation.columns);
    if (isOurs && (await runCommand($, line))) return {};
    const done = await next(e);
    if (isActive && e.command === 'rename') post($, { kind: 'renamed' }, AFTER_PROMPT_MS);
    return done;
  });

  on('command.describe', async ($, e, next) => {
    const isOurs = e.description.startsWith(OLDER_NAME);
    return next(isOurs ? { ...e, isHidden: true } : e);
  });

  on('ui.key', { component: 'Prompt', key: 'return' }, async ($, e, next) => {
    if (!isInTurn || e.action !== 'chat:submit') return next(e);
    const { text } = await $.prompt.read();
    if (text.endsWith('\\') || !(await commandIn($, text))?.immediate) return next(e);
    $.clock.after(0, () => inBackground($, runDuringTurn($, text)));
    return {};
  });

  on('prompt.autocomplete', async ($, e, next) => {
    const others = await next(e);
    const line = e.text.slice(0, e.cursor);
    const ours = isActive && (await detached(() => complete($, line)).catch(() => []));
    return ours ? { suggestions: [...others.suggestions, ...ours] } : others;
  });

  on('ui.render', { component: 'Placed' }, ($, e, next) => {
    const isOurs = e.props.plugin === $.plugin.name;
    return (isOurs && drawAnswer($.ui.resolve(e), e.props.id)) || next(e);
  });

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    setColumns(e.viewport?.columns);
    return drawOffer($.ui.resolve(e), (line) => runCommand($, line)) ?? next(e);
  });

  on('ui.render', { component: 'Pane' }, ($, e, next) => {
    if (e.requestId !== PANE) return next(e);
    return drawPane($.ui.resolve(e), (line) => runCommand($, line));
  });

  on('ui.close', ($, e, next) => {
    if (e.id === PANE) stopWatching($);
    return next(e);
  });
};
