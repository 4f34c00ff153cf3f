/**
 * What a model costs: making vectors for a twentieth of the corpus, and a cold query among them.
 * FORKMUX_EMBEDDING_MODEL measures another model.
 */
import { join } from 'node:path';
import { cli, sandbox } from '../support/sandbox.ts';
import { corpus } from './corpus.ts';
import { nodeStart, paired, peakMemory, report, timed } from './measure.ts';
import { openIndex, readCorpus } from './vectors.ts';

const QUERY = ['detect', 'retry when the upload is too large', '--json'];

async function measure(box) {
  const env = await readCorpus(box, join(box.base, 'state'), process.env.FORKMUX_EMBEDDING_MODEL);
  const index = openIndex(env);
  index.exec(`DELETE FROM unembedded; UPDATE conversations SET topics_due = 0`);
  // forkmux queues every chunk for a new model. This lets one in twenty through.
  index.exec(`CREATE TRIGGER sample BEFORE INSERT ON unembedded
    WHEN (SELECT hash % 20 FROM chunks WHERE id = new.chunk) BEGIN SELECT RAISE(IGNORE); END`);

  const ways = {
    'the worker, 1 thread': ['worker:index'],
    'index --all, on the idle cores': ['index', '--all'],
  };
  for (const [name, args] of Object.entries(ways)) {
    index.exec(`DELETE FROM facts WHERE name = 'space'`);
    const options = { env: { ...env, FORKMUX_BACKGROUND_INDEXING: 'true' } };
    let megabytes;
    const ms = await timed(
      async () => (megabytes = await peakMemory(box, [cli, ...args], options)),
    );
    const { count } = index.prepare('SELECT count(*) AS count FROM vectors').get();
    const rate = `${((count * 1000) / ms).toFixed(0)} passages/s`;
    console.log(
      name.padEnd(48),
      `${count} in ${ms.toFixed(0)} ms = ${rate}  ${megabytes.toFixed(0)} MB`,
    );
  }
  index.close();

  const ours = () => box.run(QUERY, { env, reject: true });
  report('cold query with the model', {
    ...(await paired({ ours, baseline: nodeStart(box), rounds: 9 })),
    megabytes: await peakMemory(box, [cli, ...QUERY], { env }),
  });
}

if (corpus) {
  const box = await sandbox();
  await measure(box).finally(box.stop);
} else console.log('Set FORKMUX_CORPUS to measure this.');
