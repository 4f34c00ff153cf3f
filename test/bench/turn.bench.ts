/** What it costs to index and archive one more turn, and what forks add to the archive. */
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { installModel } from '../support/embedding.ts';
import { claudeLog, codexLog, jsonl } from '../support/records.ts';
import { cli, sandbox } from '../support/sandbox.ts';
import { median, paired, report } from './measure.ts';

let seed = 1;
const word = () => ((seed = (seed * 48271) % 2147483647) % 20_000).toString(36);
const words = (count) => Array.from({ length: count }, word).join(' ');

/** About 100 KB, nearly all of it a tool's output, as in real transcripts. */
const TURNS = {
  claude(log) {
    log.user(`Please change ${words(20)}`);
    for (let at = 0; at < 4; at++) {
      const [id, file_path] = [randomUUID(), `/work/app/${word()}.ts`];
      const input = { file_path, old_string: words(5), new_string: words(60) };
      log.reply({ type: 'tool_use', id, name: 'Edit', input });
      log.result(id, words(6000));
    }
    log.reply(words(80));
  },
  codex: (log) =>
    log.turn(`Please change ${words(20)}`, () => {
      for (let at = 0; at < 4; at++) {
        const call_id = randomUUID();
        const input = `*** Begin Patch\n*** Add File: ${word()}.ts\n+${words(60)}\n*** End Patch`;
        log.item({ type: 'custom_tool_call', name: 'apply_patch', call_id, input });
        log.item({ type: 'custom_tool_call_output', call_id, output: words(6000) });
      }
    }),
};

/** A home with one indexed conversation. Gives a function that adds a turn and runs the worker. */
async function growing(box, provider, megabytes, model) {
  const home = join(box.base, `${provider}-${megabytes}`);
  const log = (provider === 'claude' ? claudeLog : codexLog)({ home });
  const { path } = log.save();
  function addTurn() {
    log.records.length = 0;
    TURNS[provider](log);
    fs.appendFileSync(path, jsonl(log.records));
  }
  while (fs.statSync(path).size < megabytes * 1e6) addTurn();
  const env = {
    HOME: home,
    XDG_CACHE_HOME: join(home, 'cache'),
    FORKMUX_BACKGROUND_INDEXING: 'true',
  };
  if (model) await installModel(box, { env });
  const probe = box.write(
    join(box.base, 'usage.cjs'),
    `process.on('exit', () => {
       const io = require('fs').existsSync('/proc/self/io') ? require('fs').readFileSync('/proc/self/io', 'utf8') : '';
       console.log(JSON.stringify({ ...process.resourceUsage(), written: Number(/wchar: (\\d+)/.exec(io)?.[1]) }));
     });`,
  );
  const work = async () =>
    JSON.parse(
      (await box.exec(process.execPath, ['-r', probe, cli, 'worker:index'], { env, reject: true }))
        .stdout,
    );
  await work();
  const runs = [];
  async function run() {
    addTurn();
    runs.push(await work());
    return (runs.at(-1).userCPUTime + runs.at(-1).systemCPUTime) / 1000;
  }
  return { run, of: (key) => median(runs.map((usage) => usage[key])), home };
}

async function turnCost(box, provider, model) {
  const [small, large] = [
    await growing(box, provider, 3, model),
    await growing(box, provider, 300, model),
  ];
  const times = await paired({ ours: large.run, baseline: small.run, rounds: 9, warmUp: 1 });
  const megabytes = large.of('maxRSS') / 1024;
  const name = `a turn at 300 MB, ${provider}${model ? ', with vectors' : ''}`;
  report(name, { ...times, baseline: 'at 3 MB; processor time', target: 1.5, megabytes });
  const written = [large, small].map(({ of }) => (of('written') / 1e6).toFixed(2));
  console.log(
    `  ${written[0]} MB written, and ${written[1]} at 3 MB${megabytes >= 150 ? '; 150 MB of memory MISSED' : ''}`,
  );
  for (const { home } of [small, large]) fs.rmSync(home, { recursive: true });
}

async function forks(box) {
  const log = claudeLog({ home: box.home });
  for (let turn = 0; turn < 300; turn++) TURNS.claude(log);
  log.save();
  const size = async () => (await box.json(['index', '--all', '--keyword'])).archive.bytes / 1e6;
  const alone = await size();
  for (let count = 0; count < 10; count++) {
    const id = randomUUID();
    const fork = claudeLog({ home: box.home, id });
    fork.records.push(...log.records.map((record) => ({ ...record, sessionId: id })));
    fork.leaf = log.leaf;
    TURNS.claude(fork);
    fork.save();
  }
  console.log(
    `archive of a 30 MB conversation: ${alone.toFixed(1)} MB, and with ten forks ${(await size()).toFixed(1)} MB`,
  );
}

const box = await sandbox();
try {
  for (const provider of Object.keys(TURNS)) await turnCost(box, provider, false);
  await turnCost(box, 'claude', true);
  await forks(box);
} finally {
  await box.stop();
}
