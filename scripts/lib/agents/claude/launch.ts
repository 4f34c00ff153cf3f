import { existsSync } from 'node:fs';
import { parseJson } from '../../system/files.ts';
import { processes } from '../../system/processes.ts';
import type { Launch } from '../../tree/node.ts';
import type { Evidence, Start } from '../agent.ts';
import { option } from '../arguments.ts';
import { asText } from '../jsonl/scan.ts';
import { linesFromEnd } from '../jsonl/tail.ts';
import { seedPath } from '../seeds.ts';
import { launchFromArgv } from './options.ts';
import { modeOn } from './screen.ts';
import { resumablePath } from './seed.ts';

type Choices = Omit<Launch, 'options'>;

/** The newest evidence wins: the hook or mod, the screen, this run's records, then its command line. */
export function launchOf({ history, running, screen, told, stored }: Evidence): Launch {
  const argv = running && processes.argv(running.pid);
  const started = argv ? launchFromArgv(argv, running.cwd) : stored;
  const { since, before } = choicesIn(history, running?.startedAt ?? Date.parse(stored?.at ?? ''));
  // Whoever let an old conversation skip permissions did not decide that for today's.
  if (!started && before.permissionMode === 'bypassPermissions') before.permissionMode = 'default';
  return {
    // This alias picks a model for each request, so no record names it.
    model:
      started?.model === 'opusplan'
        ? started.model
        : (since.model ?? started?.model ?? before.model),
    effort: since.effort ?? started?.effort ?? before.effort,
    permissionMode:
      told?.permissionMode ??
      running?.report?.permissionMode ??
      modeOn(screen ?? '') ??
      since.permissionMode ??
      started?.permissionMode ??
      before.permissionMode ??
      'default',
    options: started?.options ?? [],
  };
}

export function argumentsOf({ id, name, cwd, launch, prompt, seeded, written }: Start): string[] {
  const seed =
    seeded || existsSync(seedPath(id)) ? ['--resume', seedPath(id), '--fork-session'] : [];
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

/** The latest choices that a transcript records, since and before a time. */
function choicesIn(history: string | undefined, time: number): { since: Choices; before: Choices } {
  const since: Choices = {};
  const before: Choices = {};
  let replied = false;
  for (const text of history ? linesFromEnd(history) : []) {
    if (!/"permissionMode"|"role":"assistant"|<local-command-stdout>Set /.test(text)) continue;
    const line = parseJson<Line>(text);
    if (!line?.timestamp || line.isSidechain) continue;
    const choices = Date.parse(line.timestamp) >= time ? since : before;
    const found = choicesOf(line);
    choices.model ??= found.model;
    choices.effort ??= found.effort;
    choices.permissionMode ??= found.permissionMode;
    replied ||= line.type === 'assistant' && line.message?.model !== '<synthetic>';
    if (replied && (since.permissionMode ?? before.permissionMode)) break;
  }
  return { since, before };
}

function choicesOf({ permissionMode, requestedModel, effort, message }: Line): Choices {
  const content = typeof message?.content === 'string' ? message.content : '';
  const set = content.match(/^<local-command-stdout>Set (.*)/)?.[1]?.replace(/\x1b\[\d+m|`/g, '');
  // /model records only the name that people see, such as "Opus 5.6 (1M context)".
  const [, family, version] = set?.match(/^model to (?:Default \()?([A-Z][a-z]+) (\d[\d.]*)/) ?? [];
  const named = family && `claude-${family.toLowerCase()}-${version!.replaceAll('.', '-')}`;
  return {
    permissionMode: asText(permissionMode),
    model: named ? named + (set!.includes('1M context') ? '[1m]' : '') : asText(requestedModel),
    effort:
      set?.match(/(?:^effort level to|with) (low|medium|x?high|max)\b/)?.[1] ?? asText(effort),
  };
}
