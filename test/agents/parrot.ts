// A whole agent. third-agent.test.ts copies this file to scripts/lib/agents/parrot/agent.ts, and its
// imports with it. The client is a shell script: see there.
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Agent } from '../../scripts/lib/agents/agent.ts';
import { scanRecords } from '../../scripts/lib/agents/jsonl/scan.ts';
import { ok } from '../../scripts/lib/agents/setup.ts';
import { jsonLines } from '../../scripts/lib/conversation/draft.ts';
import { emptyConversation, startTurn } from '../../scripts/lib/conversation/model.ts';
import { namesIn, readText, saveFile } from '../../scripts/lib/system/files.ts';
import { placeFile, removeFile } from '../../scripts/lib/system/owned-files.ts';
import { processes } from '../../scripts/lib/system/processes.ts';

const folder = (name) => join(homedir(), '.parrot', name);
const fileOf = (id) => join(folder('talks'), `${id}.jsonl`);
const save = (file, lines) => saveFile(file, jsonLines(lines));

export const parrot: Agent = {
  title: 'Parrot',
  program: 'parrot',
  programVariable: 'FORKMUX_PARROT',
  commandPrefix: '!',
  shortIdLength: 6,
  setup: async () => ({
    parts: [
      {
        name: 'Parrot perch',
        install: () => placeFile(folder('perch'), '# forkmux: a perch\n'),
        uninstall: () => removeFile(folder('perch')),
      },
    ],
    checkProgram: () => ok('squawks'),
  }),

  transcripts: () =>
    namesIn(folder('talks'))
      .map((name) => basename(name, '.jsonl'))
      .map((id) => ({ provider: 'parrot', id, path: fileOf(id) })),
  transcriptFolders: () => [folder('talks')],
  historyOf: (id) => (existsSync(fileOf(id)) ? fileOf(id) : undefined),
  async read(transcript, { upTo }) {
    const conversation = emptyConversation(transcript);
    await scanRecords(transcript.path, upTo?.bytes, ({ cwd, at, said }, bytes) => {
      const turn = startTurn(conversation.turns, {
        id: `${at} ${said}`,
        timestamp: at,
        prompt: said,
        end: { bytes },
      });
      turn.entries.push({ kind: 'user', text: said }, { kind: 'assistant', text: said });
      turn.complete = true;
      Object.assign(conversation, { cwd, createdAt: at, updatedAt: at });
    });
    return conversation;
  },
  write: ({ cwd, turns }, file) =>
    save(
      file,
      turns.map(({ timestamp, entries }) => ({ cwd, at: timestamp, said: entries[0].text })),
    ),

  caller: () =>
    process.env.PARROT_ID
      ? { conversation: { provider: 'parrot', id: process.env.PARROT_ID } }
      : undefined,
  isOwnVariable: (name) => name === 'PARROT_ID',
  running: () =>
    namesIn(folder('open')).flatMap((pid) => {
      const [id, cwd] = readText(join(folder('open'), pid)).split('\n');
      const info = processes.info(Number(pid));
      const times = { startedAt: 0, changedAt: 0 };
      return info && cwd
        ? {
            provider: 'parrot',
            id,
            pid: Number(pid),
            process: `${pid}:${info.start}`,
            cwd,
            state: 'idle',
            ...times,
          }
        : [];
    }),
  dialogOn: () => undefined,
  promptOn: (screen) => screen.endsWith('parrot>'),
  draftOn: () => '',

  launchOf: () => ({ options: [] }),
  freedomOf: () => 'read',
  launchWithin: () => ({ options: [] }),
  withChoices: (launch) => launch,
  async seed({ id, history, point }) {
    const lines = [];
    if (history) await scanRecords(history.path, point?.bytes, (line) => void lines.push(line));
    save(fileOf(id), lines);
    return { id, undo: () => rmSync(fileOf(id)) };
  },
  argumentsOf: ({ id }) => [id],
  nativeFork: ({ id }) => [id],
  headless: () => [],
};
