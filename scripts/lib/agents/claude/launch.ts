import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson, readPart } from '../../system/files.ts';
import { warn } from '../../system/output.ts';
import { claudeHome } from '../../system/paths.ts';
import { processes } from '../../system/processes.ts';
import type { Launch } from '../../tree/node.ts';
import type { Evidence, Start } from '../agent.ts';
import { option } from '../arguments.ts';
import { commandLineOf } from '../command-line.ts';
import { asText } from '../jsonl/scan.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { seedPath } from '../seeds.ts';
import { filedSeedOf } from './belongings.ts';

import { readJob } from './jobs.ts';
import { launchFromArgv, type Started } from './options.ts';
import { modeOn } from './screen.ts';
import { resumablePath } from './seed.ts';
import { runningSessions } from './sessions.ts';

type Choices = Omit<Launch, 'options'> & { answered?: string };

/** From the list that /model shows, which the client then keeps in its own settings. */
const PICKED = '';

/** The client's own word wins: its hook or mod, then its screen, its records and its command line. */
export function launchOf(evidence: Evidence): Launch {
  const { history, running, screen, told, stored } = evidence;
  const { unclear, doubted = [], ...started } = startOf(evidence) ?? { options: [] };
  const isKnown = Boolean(running ?? stored);
  const { since, before, agent } = choicesIn(
    history,
    running?.startedAt ?? Date.parse(stored?.at ?? ''),
  );
  // Whoever let an old conversation skip permissions did not decide that for today's.
  if (!isKnown && before.permissionMode === 'bypassPermissions') before.permissionMode = 'default';
  let permissionMode =
    told?.permissionMode ??
    running?.report?.permissionMode ??
    modeOn(screen ?? '') ??
    since.permissionMode ??
    started.permissionMode ??
    before.permissionMode ??
    'default';
  if (unclear) {
    if (!['plan', 'dontAsk'].includes(permissionMode)) permissionMode = 'default';
    warn(
      `It is not clear whether ${unclear.join(', ')} took a value, so that is left out, and the fork asks before it acts. Written as --option=value, it is inherited.`,
    );
  }

  const variable = running && processes.environment(running.pid)?.ANTHROPIC_MODEL;
  const chosen = running?.report?.model ?? since.model ?? started.model ?? variable ?? before.model;
  const options = [...started.options];
  const role = running?.report?.agent ?? agent;
  if (role && role !== 'claude' && !options.includes('--agent')) options.push('--agent', role);
  // A rule that was added in the session, or that `ps` garbled, binds the fork as well.
  const { denied, allowed } = running?.report ?? {};
  for (const [flag, rules = []] of Object.entries({
    '--disallowedTools': denied,
    '--allowedTools': allowed,
  })) {
    const missing = rules.filter((rule) => !options.some((word) => word.includes(rule)));
    if (missing.length > 0) options.push(flag, ...missing);
  }
  const lost = doubted.filter((flag) => !running?.report || flag === '--add-dir');
  if (lost.length > 0)
    warn(
      `This system cannot tell whether ${lost.join(', ')} was an option of the parent or part of its prompt, so it is left out. Options that come first are inherited.`,
    );
  return {
    // Where the choice was not put in words, the model that last answered is the best that is known.
    model: chosen === PICKED ? undefined : (chosen ?? since.answered ?? before.answered),
    effort: since.effort ?? started.effort ?? before.effort,
    permissionMode,
    options,
  };
}

function startOf({ running, stored, isAsStored }: Evidence): Started | undefined {
  if (!running || (isAsStored && !running.background)) return stored;
  const flags = running.background && readJob(running.background)?.respawnFlags;
  if (flags) return launchFromArgv(['claude', ...flags], running.cwd, { joined: false });
  const argv = commandLineOf<{ display?: string; timestamp: number }>(
    running.terminal ?? running.pid,
    {
      path: join(claudeHome(), 'history.jsonl'),
      read: ({ display, timestamp }) => ({ text: display, ms: timestamp }),
    },
  );
  return argv ? launchFromArgv(argv, running.cwd) : stored;
}

export function argumentsOf({ id, name, cwd, launch, prompt, seeded, written }: Start): string[] {
  // The client would open a stale second copy of a conversation that it runs in the background.
  const job = runningSessions().find((running) => running.id === id)?.background;
  if (job) return ['attach', job];
  const from = filedSeedOf(id, cwd) ?? seedPath(id);
  const seed = seeded || existsSync(seedPath(id)) ? ['--resume', from, '--fork-session'] : [];
  return [
    ...launch.options,
    ...(written || resumablePath(id, cwd)
      ? ['--resume', id]
      : [...seed, '--session-id', id, ...option('--name', name)]),
    ...option('--model', launch.model),
    ...option('--effort', launch.effort),
    // Every version takes `default`; only newer ones know it as `manual`.
    ...option('--permission-mode', launch.permissionMode?.replace('manual', 'default')),
    ...option('--', prompt),
  ];
}

interface Line {
  type?: string;
  timestamp?: string;
  isSidechain?: boolean;
  permissionMode?: string;
  requestedModel?: string;
  effort?: unknown;
  message?: { model?: string; content?: unknown };
}

/** The latest choices that a transcript records, since and before a time, and the agent that it runs as. */
function choicesIn(
  history: string | undefined,
  time: number,
): { since: Choices; before: Choices; agent?: string } {
  const since: Choices = {};
  const before: Choices = {};
  if (!history?.endsWith('.jsonl')) return { since, before };
  let agent: string | undefined;
  let replied = false;
  let wasSet = false;
  let read = 0;
  for (const text of linesFromEnd(history)) {
    agent ??= agentIn(text);
    const isEnough = replied && (since.permissionMode ?? before.permissionMode);
    // A model that was named is worth looking a little further for: a reply names only its id.
    if (isEnough && (read += text.length) > 500_000) break;
    if (isEnough && !/<command-name>\/model<|<local-command-stdout>Set model/.test(text)) continue;
    if (
      !/"permissionMode"|"role":"assistant"|<local-command-stdout>Set |<command-name>\/model</.test(
        text,
      )
    )
      continue;
    const line = parseJson<Line>(text);
    if (!line?.timestamp || line.isSidechain) continue;
    const choices = Date.parse(line.timestamp) >= time ? since : before;
    const content = typeof line.message?.content === 'string' ? line.message.content : '';
    const set = content.match(/^<local-command-stdout>Set (.*)/)?.[1]?.replace(/\x1b\[\d+m|`/g, '');
    // /model records the name that people see, which is no id. What was typed comes just before it.
    const typed = wasSet
      ? content.match(/^<command-name>\/model<[^]*<command-args>(.*?)</)?.[1]
      : undefined;
    wasSet = Boolean(set?.startsWith('model to'));
    choices.model ??= typed?.trim();
    choices.answered ??= asText(line.requestedModel);
    choices.effort ??=
      set?.match(/(?:^effort level to|with) (low|medium|x?high|max)\b/)?.[1] ?? asText(line.effort);
    choices.permissionMode ??= asText(line.permissionMode);
    replied ||= line.type === 'assistant' && line.message?.model !== '<synthetic>';
    if (isEnough && (since.model ?? before.model) !== undefined) break;
  }
  return {
    since,
    before,
    agent: agent ?? readPart(history, 0, 16_384).toString().split('\n').map(agentIn).find(Boolean),
  };
}

const agentIn = (line: string): string | undefined =>
  line.startsWith('{"type":"agent-setting"')
    ? parseJson<{ agentSetting?: string }>(line)?.agentSetting
    : undefined;
