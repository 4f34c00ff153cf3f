import { existsSync, readFileSync } from 'node:fs';
import type { Agent } from '../agents/agent.ts';
import type { HookEvent, HookProtocol } from '../agents/hook.ts';
import { agentOf } from '../agents/registry.ts';
import { dropSeed, seedPath } from '../agents/seeds.ts';
import type { Runner } from '../cli/run.ts';
import { collect } from '../conversation/inbox.ts';
import type { Provider } from '../conversation/model.ts';
import { readText } from '../system/files.ts';
import { print } from '../system/output.ts';
import { startWorker } from '../system/workers.ts';
import { noticesFor, recordEvent } from './snapshots.ts';

export interface SlashCommands {
  bySlashName: Record<string, string>;
  load(name: string): Runner;
}

/** Answers the event on standard input. A `background` hook is one that the client does not wait for. */
export async function runHook(
  provider: Provider,
  background: boolean,
  commands: SlashCommands,
): Promise<void> {
  const agent = agentOf(provider);
  const protocol = agent.hook!;
  const event = protocol.read(readFileSync(0, 'utf8'));
  const slash = event.kind === 'prompt' && protocol.commandIn(event, commands.bySlashName);
  if (background) return slash ? undefined : startBackgroundWork(event);
  if (slash) {
    const { text } = await commands.load(slash.command).slash(slash.typed, event.caller);
    return answer(protocol.block(text || 'Done.'));
  }
  if (event.kind === 'prompt') return beforePrompt(protocol, event);
  if (event.kind !== 'start') return;
  await atStart(agent, event);
  const warning = await noticesFor(event);
  if (warning) answer(protocol.pass({ context: '', warning }));
}

async function beforePrompt(protocol: HookProtocol, event: HookEvent): Promise<void> {
  const {
    caller: { conversation },
    prompt,
  } = event;
  const warning = await noticesFor(event);
  // A built-in slash command may never reach the model, so the inbox waits for a plain prompt.
  const context = /^\s*\/[\w:-]+(\s|$)/.test(prompt) ? '' : collect(conversation!.id).join('\n\n');
  if (context || warning) answer(protocol.pass({ context, warning }));
}

export async function atStart({ seedCheck, afterStart }: Agent, event: HookEvent): Promise<void> {
  const { id } = event.caller.conversation!;
  if (existsSync(seedPath(id))) afterStart?.(id);
  if (!seedCheck?.isMarked(id))
    return event.source === 'startup' ? recordEvent(event) : startBackgroundWork(event);
  recordEvent(event);
  const history = await seedCheck.check(id);
  if (history) await (await import('../fork/restart.ts')).restart(id, history);
}

const answer = (output: unknown): void => print(1, JSON.stringify(output));

/** Starts the work that follows an event, which nobody waits for. */
export async function startBackgroundWork(event: HookEvent): Promise<void> {
  recordEvent(event);
  const { kind, source, caller } = event;
  const { provider, id } = caller.conversation!;
  if (kind === 'stop') {
    dropSeed(agentOf(provider), id, caller.cwd);
    return (await import('../search/after-turn.ts')).indexAfterTurn();
  }
  if (kind === 'end') return void startWorker('ended', [id, source ?? '']);
  const { treePath } = await import('../tree/file.ts');
  const isNode = readText(treePath())?.includes(`"${id}"`);
  if (kind === 'prompt' && !caller.viaMod && (isNode || caller.pane || process.env.TMUX))
    startWorker('watch', [id]);
  if (kind === 'start' && (!isNode || source === 'compact' || source === 'resume'))
    startWorker('follow', [id, source ?? '']);
}
