import fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../scripts/lib/config/load.ts';
import { withIndex } from '../../scripts/lib/search/store/database.ts';
import { refresh } from '../../scripts/lib/search/store/refresh.ts';
import { until } from '../support/poll.ts';
import { claudeLog, codexLog, jsonl } from '../support/records.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { dataFile, found, said } from './support.ts';
import { adding, edited, use } from './why/support.ts';

/** What can be added to each agent's transcript. `n` is a number that no other step has. */
const STEPS = {
  claude: (log, starts = []) => ({
    prompt: (n) => (starts.push(log.leaf), log.user(`prompt ${n}`)),
    command: () => log.user('<command-name>/review</command-name>'),
    reply: (n) => log.reply(`reply ${n}`),
    edit: (n) => use(log, ...edited(`/work/app/${n}.ts`, 'a', `the line number ${n}`)),
    rewind: (n) =>
      starts.length > 0 && ((log.leaf = starts[n % starts.length]), log.user(`again ${n}`)),
    compact: () =>
      log.add({
        type: 'system',
        subtype: 'compact_boundary',
        parentUuid: null,
        logicalParentUuid: log.leaf,
      }),
    name: (n) =>
      log.records.push({
        type: n % 2 ? 'ai-title' : 'custom-title',
        aiTitle: `ai ${n}`,
        customTitle: `own ${n}`,
      }),
    junk: () => log.records.push(7),
    subagent(n) {
      const { id, path } = log.save('');
      const own = claudeLog({ id });
      own.turn(`task ${n}`);
      const folder = join(dirname(path), id, 'subagents');
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(
        join(folder, `agent-${n % 2}.jsonl`),
        jsonl(own.records.map((record) => ({ ...record, isSidechain: true, pad: ' '.repeat(n) }))),
      );
    },
  }),
  codex: (log) => ({
    turn: (n) => log.turn(`prompt ${n}`),
    start: (n) => log.event('task_started', { turn_id: `turn ${n}` }),
    prompt: (n) => log.say('user', `bare ${n}`),
    reply: (n) => log.say('assistant', `reply ${n}`),
    edit: (n) =>
      log.item({
        type: 'custom_tool_call',
        name: 'apply_patch',
        call_id: `${n}`,
        input: adding(`${n}.ts`, `the line number ${n}`),
      }),
    rollback: (n) => log.event('thread_rolled_back', { num_turns: n % 3 }),
    name: (n) => log.event('thread_name_updated', { thread_name: `name ${n}` }),
    junk: () => log.records.push(7),
  }),
};

const contentsOf = (index) =>
  [
    'SELECT title, turns, cwd, files, skipped_lines, family_size, created_at FROM conversations',
    'SELECT number, id, prompt, reply, start FROM turns ORDER BY 1',
    'SELECT turn, part, text FROM holds JOIN chunks ON id = chunk ORDER BY 1, 2, 3',
    'SELECT turn, path, text FROM edits ORDER BY 1, 2',
    'SELECT count(*) = (SELECT coalesce(max(family_size), 0) FROM conversations) AS counted FROM chunks',
  ].map((sql) => index.all(sql).map((row) => ({ ...row })));

for (const [provider, newLog] of Object.entries({ claude: claudeLog, codex: codexLog })) {
  test(`a ${provider} transcript that is read as it grows is indexed as if it were read whole`, async () => {
    const config = { ...loadConfig(), archive: { enabled: false, exclude: [] } };
    const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS[provider]())), fc.boolean());
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), (steps) =>
      withIndex(async (index) => {
        fs.rmSync(join(homedir(), `.${provider}`), { recursive: true, force: true });
        const log = newLog();
        const actions = STEPS[provider](log);
        for (const [n, [name, isRead]] of steps.entries()) {
          actions[name](n);
          if (!isRead) continue;
          log.save();
          await refresh(index, config);
        }
        log.save();
        await refresh(index, config);
        const grown = contentsOf(index);
        await refresh(index, config, { again: () => true });
        assert.equal(grown, contentsOf(index));
        assert.is(grown.at(-1)[0].counted, 1);
      }),
    );
    await fc.assert(property, { seed: 15, numRuns: Number(process.env.FORKMUX_TEST_RUNS ?? 30) });
    fs.rmSync(join(homedir(), `.${provider}`), { recursive: true });
  });
}

test(
  'a new turn has neither the transcript read again nor its copy written again, but an edit does',
  inSandbox(async (box) => {
    const filler = 'and more '.repeat(1000);
    const { id, path, log } = said(box, [filler, 'the quince', filler, 'last']);
    const packed = dataFile(box, 'archive', id, `${id}.jsonl.gz`);
    assert.equal(await found(box, 'quince'), [id]);
    const { ino } = fs.statSync(packed);

    // Only a reading of the whole would notice this.
    log.turn('the damson');
    log.save(jsonl(log.records).replace('quince', 'medlar'));
    assert.equal([await found(box, 'damson quince'), await found(box, 'medlar')], [[id], []]);
    assert.is(fs.statSync(packed).ino, ino);

    log.save(jsonl(log.records).replace('quince', 'banana'));
    assert.equal([await found(box, 'banana'), await found(box, 'quince')], [[id], []]);
    fs.rmSync(path);
    assert.match((await box.run(['history', id])).stdout, 'banana');
  }),
);

test(
  'ten turns that end together start one worker, which indexes them all',
  inSandbox(async (box) => {
    const started = join(box.base, 'started');
    const probe = box.write(
      join(box.base, 'probe.cjs'),
      `if (process.argv.includes('worker:index')) require('fs').appendFileSync(${JSON.stringify(started)}, 'x');`,
    );
    const env = { FORKMUX_BACKGROUND_INDEXING: 'true', NODE_OPTIONS: `-r ${probe}` };
    const forks = Array.from({ length: 10 }, (_, at) => said(box, `topic ${at}`));
    await Promise.all(
      forks.map(({ id, path }) => {
        const event = {
          hook_event_name: 'Stop',
          session_id: id,
          transcript_path: path,
          cwd: box.project,
        };
        return box.exec(process.execPath, [join(root, 'dist/hook.cjs'), 'claude', '--background'], {
          env,
          input: JSON.stringify(event),
          reject: true,
        });
      }),
    );
    await until(() =>
      forks.every(({ id }) => fs.existsSync(dataFile(box, 'archive', id, 'copy.json'))),
    );
    assert.is(fs.readFileSync(started, 'utf8'), 'x');
  }),
);

test(
  'a conversation that grows keeps its topics until a worker has found new ones',
  inSandbox(async (box) => {
    const work = () => box.run(['worker:index'], { env: { FORKMUX_BACKGROUND_INDEXING: 'true' } });
    const topic = async () => (await box.json(['list']))[0].topics[0];
    const { log } = said(box, 'The queue is slow. Fix the queue.');
    await work();
    log.turn('Now the parser. The parser is wrong, so test the parser.');
    log.save();
    assert.is(await topic(), 'queue');
    await work();
    assert.is(await topic(), 'parser');
  }),
);

test.run();
