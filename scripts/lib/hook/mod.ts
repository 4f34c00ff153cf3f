import type { ModEvent, Reply, Request } from '../../../mod/protocol.ts';
import type { Agent } from '../agents/agent.ts';
import type { HookEvent } from '../agents/hook.ts';
import { agentOf, callerFromEnvironment } from '../agents/registry.ts';
import type { Answer } from '../cli/run.ts';
import type { Caller } from '../conversation/caller.ts';
import { collect, MOD_ROOM } from '../conversation/inbox.ts';
import { clearDeadClients, sendEnvironment } from '../conversation/mod-files.ts';
import type { Provider } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { onWarning, print } from '../system/output.ts';
import { harmless } from '../system/text.ts';
import { linesOfSpans } from '../ui/spans.ts';
import { atStart, type SlashCommands, startBackgroundWork } from './events.ts';
import { noticesFor } from './snapshots.ts';

/** The margin in which the mod draws an answer. */
const MARGIN = 6;

/** Answers the mod's requests in order, until it closes standard input. Only completions are followed by more. */
export async function serveMod(provider: Provider, commands: SlashCommands): Promise<void> {
  const agent = agentOf(provider);
  const caller: Caller = { ...callerFromEnvironment(), inHook: true, viaMod: true };
  const reply = (reply: Reply): void => print(1, JSON.stringify(reply));
  const commandIn = (prompt: string): { command: string; typed: string } | undefined =>
    agent.hook!.commandIn({ kind: 'prompt', caller, prompt }, commands.bySlashName);

  for await (const request of requests()) {
    if (request.type === 'letters')
      reply({ context: collect(caller.conversation!.id, 2 * MOD_ROOM) });
    else if (request.type === 'environment')
      reply(await sendEnvironment(request.to).then(() => ({})));
    else if (request.type === 'events') reply(await passOn(agent, caller, request.events));
    else {
      const found = commandIn(request.line);
      const runner = found && commands.load(found.command);
      if (!runner) reply({ foreign: true });
      else if (request.type === 'complete') {
        const suggestions = await runner.complete(found.typed, caller);
        reply({
          suggestions: suggestions.map(({ word: text, description }) => ({ text, description })),
        });
      } else {
        const show = (answer: Answer): void => reply(toReply(answer));
        show(await runner.slash(found.typed, caller, { width: request.columns - MARGIN, show }));
      }
    }
    if (request.type !== 'complete') return;
  }
}

// Not readline, which in Node 24 also ends a line at the U+2028 that a prompt may hold.
async function* requests(): AsyncGenerator<Request> {
  let rest = '';
  for await (const text of process.stdin.setEncoding('utf8')) {
    const lines = (rest + text).split('\n');
    rest = lines.pop()!;
    for (const line of lines) yield JSON.parse(line) as Request;
  }
}

async function passOn(agent: Agent, caller: Caller, events: ModEvent[]): Promise<Reply> {
  let warning: string | undefined;
  onWarning((text) => (warning ??= harmless(text)));
  for (const given of events) {
    if (given.kind === 'state') continue;
    if (given.kind === 'renamed') {
      const { followRename } = await import('../live/labels.ts');
      await followRename(caller.conversation!.id).catch(ignoreNamed);
      continue;
    }
    const event: HookEvent = { prompt: '', ...given, caller };
    if (event.kind === 'start') clearDeadClients();
    if (event.kind === 'prompt' || event.kind === 'start') warning ??= await noticesFor(event);
    await (event.kind === 'start' ? atStart(agent, event) : startBackgroundWork(event)).catch(
      ignoreNamed,
    );
  }
  const latest = events.findLast((event) => event.kind === 'state');
  if (!latest) return { warning };
  const { showState } = await import('../live/watch.ts');
  await showState(caller.conversation!.id, latest).catch(ignoreNamed);
  return { warning };
}

/** A fault in the user's files is no broken program. The next command names it, with its cure. */
function ignoreNamed(error: unknown): void {
  if (!(error instanceof ForkmuxError)) throw error;
}

function toReply({ text, choices, ...rest }: Answer): Reply {
  return {
    ...rest,
    lines: linesOfSpans(text),
    choices: choices?.map(({ label, actions }) => ({
      label: linesOfSpans(label).flatMap(({ lead, rest }) => [...lead, ...rest]),
      actions: Object.entries(actions).map(([label, line]) => ({
        label,
        line: `/forkmux:${line}`,
      })),
    })),
  };
}
