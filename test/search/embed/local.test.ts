import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openEmbedder } from '../../../scripts/lib/search/embed/open.ts';
import { openTokenizer } from '../../../scripts/lib/search/embed/tokenizer.ts';
import { passagesOf, topicsOf } from '../../../scripts/lib/search/vectors/language.ts';
import { unit } from '../../../scripts/lib/search/vectors/math.ts';
import { modelFolder } from '../../support/embedding.ts';

const open = (model, purpose = 'query') => openEmbedder({ provider: 'local', model }, purpose);
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
const near = (actual, expected, margin) =>
  assert.ok(Math.abs(actual - expected) < margin, `${actual} is not ${expected}`);

/** The second has safetensors, which are run through our own graph where a hub has no ONNX for it. */
for (const model of ['english', 'sentence-transformers/all-MiniLM-L6-v2']) {
  test(`${model} gives the similarities that Sentence Transformers' manual prints`, async () => {
    const texts = [
      'The weather is lovely today.',
      "It's so sunny outside!",
      'He drove to the stadium.',
    ];
    const folder = await modelFolder(model);
    const isQuantised = fs.existsSync(join(folder, 'onnx'));
    const margin = isQuantised ? 0.03 : 0.0002;
    for (const purpose of ['query', 'background']) {
      const [a, b, c] = (await (await open(folder, purpose)).embed(texts)).map(unit);
      assert.is(a.length, 384);
      near(dot(a, b), 0.666, margin);
      near(dot(a, c), 0.1046, margin);
      near(dot(b, c), 0.1411, margin);
    }
  });
}

test('a downloaded model gives the same vectors as its bare files in a folder', async () => {
  const [source, folder] = [await modelFolder(), join(homedir(), 'bare')];
  const weights = 'onnx/model_quantized.onnx';
  assert.ok(fs.statSync(join(source, `${weights}.outline`)).size < 1e6);
  for (const name of ['tokenizer.json', weights]) fs.cpSync(join(source, name), join(folder, name));
  const vectorsIn = async (model) => (await open(model)).embed(['that flaky websocket test']);
  assert.equal(await vectorsIn(source), await vectorsIn(folder));
});

test('a text past what a model reads is cut, and an empty one is no failure', async () => {
  const embedder = await open(await modelFolder());
  const [long, longer, empty] = await embedder.embed([
    'word '.repeat(600),
    'word '.repeat(900),
    '',
  ]);
  assert.equal(long, longer);
  assert.ok(empty.every(Number.isFinite));
});

test('timers run while a model works', async () => {
  const embedder = await open(await modelFolder());
  let ticks = 0;
  const timer = setInterval(() => ticks++, 1);
  await embedder.embed(Array(5).fill('word '.repeat(200)));
  clearInterval(timer);
  assert.ok(ticks > 0);
});

for (const [model, numRuns] of [
  ['english', 100],
  ['multilingual', 8],
]) {
  test(`a vocabulary narrowed to one text gives the same ids: ${model}`, async () => {
    const folder = await modelFolder(model);
    const [whole, narrowed] = [false, true].map((few) => openTokenizer(folder, few));
    const words = [
      'getUserById',
      'Résumé',
      '数据库连接',
      'ＡＢＣ',
      'src/a.ts',
      '[SEP]',
      '</s>',
      '😀',
      '한국어',
      'constructor',
      '__proto__',
      '\u2028',
      '\ud83d',
    ];
    const part = fc.oneof(fc.constantFrom(...words), fc.lorem(), fc.string({ unit: 'grapheme' }));
    const same = (parts) => assert.equal(narrowed(parts.join(' ')), whole(parts.join(' ')));
    same(words);
    fc.assert(fc.property(fc.array(part), same), { seed: 3, numRuns });
  });
}

/** A model2vec folder with three words, and these tensors. */
function staticModel(tensors) {
  const folder = fs.mkdtempSync(join(homedir(), 'static-'));
  const save = (name, value) => fs.writeFileSync(join(folder, name), JSON.stringify(value));
  save('config.json', { model_type: 'model2vec' });
  save('tokenizer.json', {
    ...{ added_tokens: [], normalizer: null, post_processor: null, decoder: null },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: { '[UNK]': 0, fork: 1, merge: 2 },
    },
  });
  let end = 0;
  const entries = Object.entries(tensors).map(([name, [dtype, shape, data]]) => [
    name,
    { dtype, shape, data_offsets: [end, (end += data.byteLength)] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const parts = [
    BigUint64Array.of(BigInt(header.length)),
    ...Object.values(tensors).map(([, , data]) => data),
  ];
  const [length, ...data] = parts.map(({ buffer }) => Buffer.from(buffer));
  fs.writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([length, header, ...data]));
  return folder;
}

test('a model2vec model sums the rows of the words that it knows', async () => {
  const vectorUnder = async (tensors) => [
    ...(await (await open(staticModel(tensors))).embed(['fork unheard merge merge']))[0],
  ];
  const floats = Float32Array.of(9, 9, 1, 0.5, -2, 0);
  assert.equal(await vectorUnder({ embeddings: ['F32', [3, 2], floats] }), [-3, 0.5]);
  const halves = Uint16Array.of(0x3c00, 0x3800, 0xc000, 0);
  const packed = {
    embeddings: ['F16', [2, 2], halves],
    mapping: ['I32', [3], Int32Array.of(0, 0, 1)],
    weights: ['F64', [3], Float64Array.of(1, 4, 0.25)],
  };
  assert.equal(await vectorUnder(packed), [3, 2]);
});

test("a user's folder with broken weights is named, and left as it is", async () => {
  const folder = staticModel({ embeddings: ['F32', [3, 2], new Float32Array(6)] });
  const weights = join(folder, 'model.safetensors');
  fs.truncateSync(weights, fs.statSync(weights).size - 4);
  const error = await open(folder).catch((error) => error);
  assert.match(
    error.message,
    `The model in ${folder} does not load: model.safetensors is cut short`,
  );
  assert.ok(fs.existsSync(weights));
});

test('passages end at sentences, and leave out links and hashes', () => {
  const sentence = 'The retry loop in the uploader waits too long between attempts.';
  const passages = passagesOf(`${`${sentence} `.repeat(20)}See https://example.com/a at 3e236b4f.`);
  assert.is(passages.length, 3);
  assert.ok(passages.every((passage) => passage.startsWith(sentence) && passage.length < 700));
  assert.not.match(passages.at(-1), /example|3e236b4f/);
  assert.equal(passagesOf('a1'.repeat(20_000)), []);
  assert.is(passagesOf('数据库连接池耗尽。'.repeat(140)).join('').replaceAll(' ', '').length, 1260);
});

test('topics are the nouns that come back most', () => {
  const text =
    'The cache is stale. We cleared the caches, and the cache feeds the parser. The parser is slow.';
  assert.equal(topicsOf(text).slice(0, 2), ['cache', 'parser']);
});

test.run();
