import { isReport } from '../../conversation/inbox.ts';
import { readPart } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { processes } from '../../system/processes.ts';
import type { Agent, Running } from '../agent.ts';
import { option, valueIn } from '../arguments.ts';
import { scanRecords } from '../jsonl/scan.ts';
import { afterStart, beforeStart } from './belongings.ts';
import { seedCheck } from './check-seed.ts';
import { endOf } from './end.ts';
import { claudeTranscripts, projectsFolder, transcriptPath } from './files.ts';
import { filing, memoryFiles } from './filing.ts';
import { claudeHook } from './hook.ts';
import { continuedAs, readJob } from './jobs.ts';
import { argumentsOf, launchOf } from './launch.ts';
import { freedomOf, launchWithin, withChoices } from './permissions.ts';
import { readClaude } from './read.ts';
import { dialogOn, draftOn, promptOn } from './screen.ts';
import { historyOf, seed } from './seed.ts';
import { runningSessions } from './sessions.ts';
import { titleIn } from './title.ts';
import { recordKey, workOf } from './work.ts';
import { writeClaudeTranscript } from './write.ts';

const OWN_VARIABLES =
  /^(CLAUDECODE|AI_AGENT|FORKMUX_MOD_OF|CLAUDE_(BG_\w+|JOB_DIR|PID|EFFORT|ENV_FILE|PROJECT_DIR|PLUGIN_\w+)|CLAUDE_CODE_(SESSION_(ID|ATTENDED|KIND|NAME)|LAUNCHED_BY_\w+|OWN_RESTART|HOST_SHORT_TEMP_DIRS|CHILD_\w+|MESSAGING_\w+|STARTER_\w+|PERSONS_\w+|ENTRYPOINT|EXECPATH))$/;

export const claude: Agent = {
  title: 'Claude Code',
  program: 'claude',
  programVariable: 'FORKMUX_CLAUDE',
  commandPrefix: '/',
  shortIdLength: 8,
  hook: claudeHook,
  setup: async () => (await import('./install.ts')).claudeSetup,

  transcripts: () => claudeTranscripts(),
  transcriptFolders: () => [projectsFolder()],
  historyOf,
  read: readClaude,
  write: writeClaudeTranscript,
  isSubagentLog: (name) => /(^|\/)agent-[^/]*\.jsonl$/.test(name),
  pathsEditedBy({ tool, input }) {
    const { file_path, notebook_path } = Object(input) as Record<string, unknown>;
    const path = file_path ?? notebook_path;
    return /^(Write|\w*Edit)$/.test(tool) && typeof path === 'string' ? [path] : [];
  },
  lettersIn,
  workOf,
  recordKey,
  memoryFiles,
  filing,

  caller() {
    const { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID } = process.env;
    const pid = Number(CLAUDE_PID) || undefined;
    return id ? { conversation: { provider: 'claude', id, pid } } : undefined;
  },
  isOwnVariable: (name, env) =>
    OWN_VARIABLES.test(name) ||
    (name === 'GIT_EDITOR' && env[name] === 'true' && Boolean(env.CLAUDECODE)),
  homeVariable: 'CLAUDE_CONFIG_DIR',
  homeOf: (path) => /^(.*)\/projects\/[^/]+\/[^/]+\.jsonl$/.exec(path)?.[1],
  accountVariables: /^(ANTHROPIC_|CLAUDE_CONFIG_DIR$|CLAUDE_CODE_(USE|OAUTH)_)/,
  running: runningSessions,
  continuedAs,
  titleOf: (_id, path) => path && titleIn(path),
  isHelper: ({ pid }) => Boolean(processes.argv(pid)?.includes('--parent-session-id')),
  stopArguments: (job) => ['stop', job],
  endOf,
  branchedFrom,
  dialogOn,
  promptOn,
  draftOn,

  launchOf,
  freedomOf,
  launchWithin,
  withChoices,
  seed,
  seedCheck,
  beforeStart,
  afterStart,
  argumentsOf,
  projectFiles: ['.claude', 'CLAUDE.md', 'CLAUDE.local.md', '.mcp.json'],
  instructionFiles: ['CLAUDE.md', 'CLAUDE.local.md'],
  inWorktree: async (...given) => (await import('./worktree.ts')).inWorktree(...given),
  nativeFork: ({ id, path }) => [
    '--resume',
    isWithin(projectsFolder(), path) ? id : path,
    '--fork-session',
  ],
  headless: ({ model, options }) => [
    ...['--print', '--no-session-persistence', '--strict-mcp-config', '--tools', ''],
    // The parent's own settings may name its endpoint.
    ...['--settings', valueIn(options, '--settings') ?? '{"disableAllHooks":true}'],
    ...['--setting-sources', '--managed-settings'].flatMap((flag) =>
      option(flag, valueIn(options, flag)),
    ),
    ...option('--model', model),
    ...['--system-prompt', 'Answer in the form that is asked for.'],
  ],
  // A second slash makes the path absolute.
  readAccessTo: (path) => ['--allowedTools', `Read(/${path})`],
};

/** /branch names the origin on every record that it copies, and so does any later copy of those. */
function branchedFrom({ id, cwd, background }: Running): string | undefined {
  if (background) return readJob(background)?.forkParentSessionId;
  const path = transcriptPath(id, cwd);
  const head = path && readPart(path, 0, 262_144).toString('latin1');
  return head?.match(/[,{]"forkedFrom":\{"sessionId":"([\w-]+)"/)?.[1];
}

/** A hook's text and the mod's are both kept as attachments. */
async function lettersIn(path: string, limit?: number): Promise<{ text: string; bytes: number }[]> {
  const letters: { text: string; bytes: number }[] = [];
  await scanRecords<{ attachment?: { content?: unknown } }>(
    path,
    limit,
    ({ attachment }, bytes) => {
      for (const text of [attachment?.content].flat())
        if (typeof text === 'string' && isReport(text)) letters.push({ text, bytes });
    },
  );
  return letters;
}
