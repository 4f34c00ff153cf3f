import { join } from 'node:path';
import { isReport } from '../../conversation/inbox.ts';
import type { Agent, Running } from '../agent.ts';
import { option } from '../arguments.ts';
import { scanRecords } from '../jsonl/scan.ts';
import { codexTranscripts, historyOf, rolloutFolders, threadName } from './files.ts';
import { codexHook, paneUnderCodex } from './hook.ts';
import type { CodexItem } from './items.ts';
import { argumentsOf, launchOf } from './launch.ts';
import { serviceOf } from './options.ts';
import { freedomOf, launchWithin, withChoices } from './permissions.ts';
import { readCodex } from './read.ts';
import { openingOf } from './recent.ts';
import { runningThreads } from './running.ts';
import { dialogOn, draftOn, promptOn } from './screen.ts';
import { recordKey, workOf } from './work.ts';
import { writeCodexRollout } from './write.ts';

const OWN_VARIABLES = /^CODEX_(THREAD_ID|SESSION_ID|CI|SANDBOX\w*|MANAGED_\w+|PERMISSION_PROFILE)$/;

export const codex: Agent = {
  title: 'Codex',
  program: 'codex',
  programVariable: 'FORKMUX_CODEX',
  commandPrefix: '$',
  // An id starts with its time.
  shortIdLength: 13,
  hook: codexHook,
  setup: async () => (await import('./install.ts')).codexSetup,

  transcripts: codexTranscripts,
  transcriptFolders: rolloutFolders,
  historyOf,
  read: readCodex,
  write: writeCodexRollout,
  pathsEditedBy: ({ input = '' }) =>
    Array.from(
      JSON.stringify(input).matchAll(/\*\*\* (?:Add|Update|Delete) File: (.+?)\\n/g),
      ([, path]) => path!,
    ),
  lettersIn,
  workOf,
  recordKey,
  memoryFiles: (from, to) => [[join(from, 'AGENTS.md'), join(to, 'AGENTS.md')]],

  caller() {
    const id = process.env.CODEX_THREAD_ID;
    return id ? { conversation: { provider: 'codex', id }, pane: paneUnderCodex() } : undefined;
  },
  isOwnVariable: (name) => OWN_VARIABLES.test(name),
  homeVariable: 'CODEX_HOME',
  homeOf: (path) => /^(.*)\/(archived_)?sessions\/(\d+\/)*rollout-[^/]+$/.exec(path)?.[1],
  accountVariables: /^(OPENAI_|CODEX_(HOME|API_KEY)$)/,
  tellsByTitle: true,
  running: runningThreads,
  titleOf: threadName,
  branchedFrom,
  dialogOn,
  promptOn,
  draftOn,

  launchOf,
  freedomOf,
  launchWithin,
  withChoices,
  seed: async (fork) => (await import('./seed.ts')).seed(fork),
  argumentsOf,
  projectFiles: ['.codex', '.agents', 'AGENTS.md', 'AGENTS.override.md'],
  inWorktree: async (...given) => (await import('./worktree.ts')).inWorktree(...given),
  nativeFork: ({ id }, cwd) => ['fork', ...option('-C', cwd), id],
  headless: (launch) => [
    ...['exec', '--ephemeral', '--skip-git-repo-check', '--sandbox', 'read-only'],
    ...['--disable', 'shell_tool', '--disable', 'hooks', '--config', 'web_search="disabled"'],
    ...serviceOf(launch),
    '-',
  ],
};

/** A thread that was carried from another agent names an origin that never was one. */
function branchedFrom({ id }: Running): string | undefined {
  const path = historyOf(id);
  const origin = path && openingOf(path).forkedFrom;
  return origin && historyOf(origin) ? origin : undefined;
}

/** A hook's text is kept as a message from the developer. */
async function lettersIn(path: string, limit?: number): Promise<{ text: string; bytes: number }[]> {
  const letters: { text: string; bytes: number }[] = [];
  await scanRecords<{ payload?: CodexItem }>(path, limit, ({ payload }, bytes) => {
    for (const { text = '' } of (payload?.role === 'developer' && payload.content) || [])
      if (isReport(text)) letters.push({ text, bytes });
  });
  return letters;
}
