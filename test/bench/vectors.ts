import { basename, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { passagesOf } from '../../scripts/lib/search/vectors/language.ts';
import { quantise, stored } from '../../scripts/lib/search/vectors/math.ts';
import { installModel } from '../support/embedding.ts';
import { corpus, corpusEnv, keptFolder } from './corpus.ts';

export const openIndex = (env) =>
  new DatabaseSync(join(env.XDG_CACHE_HOME, 'forkmux/index/v2/index.sqlite'));

/** The corpus, indexed by keyword, with a model at hand. Gives the variables for it. */
export async function readCorpus(box, state, model = 'english') {
  const env = {
    ...corpusEnv(corpus, state),
    FORKMUX_ARCHIVE_ENABLED: 'false',
    FORKMUX_EMBEDDING_MODEL: model,
  };
  if (!model.startsWith('/')) await installModel(box, { model, env });
  await box.json(['index', '--all', '--keyword'], { env });
  return env;
}

/** The same, with all its vectors. */
export async function embeddedCorpus(box, model = 'english') {
  const env = await readCorpus(box, join(keptFolder(box), `corpus-${basename(model)}`), model);
  await box.json(['index', '--all'], { env });
  return env;
}

/**
 * Gives the tenfold index at `env` its vectors, for timing queries, and says how they were made.
 * Embedding it would take ten times as long as the corpus, so each chunk gets as many vectors as
 * it would have: the corpus's real ones in turn, with noise so that no two are the same. The
 * graph is built by forkmux.
 */
export async function withVectors(box, env) {
  await installModel(box, { env });
  const real = openIndex(await embeddedCorpus(box));
  const index = openIndex(env);
  const rows = real.prepare('SELECT vector FROM vectors ORDER BY id').all();
  const waiting = index.prepare('SELECT id, text FROM unembedded JOIN chunks ON id = chunk').all();
  const insert = index.prepare('INSERT INTO vectors (chunk, vector) VALUES (?, ?)');
  let made = 0;
  let seed = 1;
  const noise = () => ((seed = (seed * 48271) % 2147483647) % 61) - 30;

  index.exec('BEGIN; DELETE FROM unembedded');
  for (const { name, value } of real.prepare('SELECT * FROM facts').all()) {
    if (['space', 'dimension', 'probes'].includes(name))
      index.prepare('REPLACE INTO facts VALUES (?, ?)').run(name, value);
  }
  for (const { id, text } of waiting) {
    for (let left = passagesOf(text).length; left > 0; left--) {
      const { vector } = rows[made++ % rows.length];
      insert.run(id, quantise(Float32Array.from(stored(vector), (value) => value + noise())));
    }
  }
  index.exec('COMMIT');
  const { count } = index.prepare('SELECT count(*) AS count FROM vectors').get();
  for (const database of [real, index]) database.close();
  await box.json(['index', '--all'], { env });
  return `${count} vectors: the corpus's real ones, repeated with noise`;
}
