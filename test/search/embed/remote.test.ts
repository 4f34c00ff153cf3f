import { generateKeyPairSync } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openEmbedder } from '../../../scripts/lib/search/embed/open.ts';
import { ollamaAddress } from '../../../scripts/lib/search/embed/remote.ts';
import { startEmbeddingApi } from '../../support/embedding-api.ts';
import { modelFolder } from '../../support/embedding.ts';
import { TOKEN } from '../../support/records.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { embeddedTalks, REWORDED, search, writeTalk, writeTalks } from '../vectors/support.ts';

const KEY = 'made-up-key-for-the-scripted-embedder';
process.env.OPENAI_API_KEY = KEY;

const urlFor = (provider, { url }) => (provider === 'openai' ? `${url}/v1` : url);
const failureOf = (promise) =>
  promise.then(
    () => assert.unreachable(),
    ({ message }) => message,
  );

/** The server's vector for a text is its length. */
const withApi = (run) => async () => {
  const api = await startEmbeddingApi((texts) => texts.map(({ length }) => [length, 1, 1]));
  const open = (provider, { purpose = 'background', ...more } = {}) =>
    openEmbedder({ provider, url: urlFor(provider, api), ...more }, purpose);
  await run(api, open).finally(api.stop);
};

/** The server runs the real model. */
const withRealApi = (run) =>
  inSandbox(async (box) => {
    const model = await openEmbedder(
      { provider: 'local', model: await modelFolder() },
      'background',
    );
    const api = await startEmbeddingApi((texts) =>
      model.embed(texts.map((text) => text.replace(/^search_\w+: /, ''))),
    );
    Object.assign(box.env, {
      OPENAI_API_KEY: KEY,
      OPENAI_BASE_URL: `${api.url}/v1`,
      OLLAMA_URL: api.url,
    });
    await run(box, api).finally(api.stop);
  });

test('OLLAMA_HOST is read as Ollama reads it', () => {
  const cases = {
    '': 'localhost:11434',
    'gpu.example': 'gpu.example:11434',
    ':8000': 'localhost:8000',
    ' "gpu.example:80/ollama" ': 'gpu.example:80/ollama',
    '::1': '[::1]:11434',
    '[::1]:9': '[::1]:9',
    'https://gpu.example': 'https://gpu.example',
  };
  for (const [host, address] of Object.entries(cases)) assert.is(ollamaAddress(host), address);
});

test(
  'OLLAMA_HOST names the server, unless OLLAMA_URL does',
  withApi(async (api, open) => {
    for (const env of [
      { OLLAMA_HOST: new URL(api.url).host },
      { OLLAMA_HOST: 'not a host', OLLAMA_URL: api.url },
    ]) {
      Object.assign(process.env, env);
      await (await open('ollama', { url: undefined })).embed(['a']);
    }
    for (const name of ['OLLAMA_HOST', 'OLLAMA_URL']) delete process.env[name];
    assert.is(api.requests.length, 2);
  }),
);

for (const provider of ['openai', 'ollama']) {
  test(
    `${provider}: many long texts go in batches within the limits, and come back in order`,
    withApi(async (api, open) => {
      const texts = Array.from({ length: 250 }, (_, at) => '数'.repeat(600 + at));
      const vectors = await (await open(provider, { dimension: 2 })).embed(texts);
      assert.equal(
        vectors.map((vector) => [...vector]),
        texts.map(({ length }) => [length, 1]),
      );
      assert.is(api.requests.length, 3);
      const sent = provider === 'openai' ? `Bearer ${KEY}` : undefined;
      assert.is(api.requests[0].headers.authorization, sent);
    }),
  );

  test(
    `${provider}: search by meaning works, and no secret is sent`,
    withRealApi(async (box, api) => {
      const { login } = writeTalks(box);
      const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
      const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
      writeTalk(box, [
        `Deploy with ${TOKEN} to postgres://app:hunter2secret@db.example.com/app`,
        pem,
      ]);
      await box.json(['config', 'set', 'embedding.provider', provider]);
      await box.json(['index', '--all']);
      assert.is((await search(box, REWORDED)).ids[0], login);
      await search(box, `where did I use ${TOKEN} ${pem.slice(0, 300)}`);
      await search(box, '数据库 '.repeat(2400));

      const sent = api.requests.flatMap(({ input }) => input).join('\n');
      assert.match(sent, 'Deploy with');
      for (const secret of [TOKEN, 'hunter2secret', ...pem.split('\n').slice(1, -3)])
        assert.not.match(sent, secret);
      assert.is(sent.includes(`search_query: ${REWORDED}`), provider === 'ollama');

      api.script.push((send) => send(503, 'busy'));
      const { ids, notes } = await search(box, 'JWT');
      assert.equal(ids, [login]);
      assert.match(notes, `Keyword results only. ${provider} at ${api.url}`);
    }),
  );
}

test(
  'a key and a server in the environment send nothing by themselves',
  withRealApi(async (box, api) => {
    const { login } = await embeddedTalks(box);
    assert.equal((await search(box, REWORDED)).ids, [login]);
    assert.equal(api.requests, []);
  }),
);

test(
  'a rate limit, a server error and a dropped connection are tried again',
  withApi(async (api, open) => {
    api.script.push(
      (_, response) => response.destroy(),
      (send) => send(429, { error: { message: 'Slow down' } }, { 'retry-after': '0.01' }),
      (send) => send(502, '<html>Bad gateway</html>', { 'retry-after': '0.01' }),
    );
    assert.is((await (await open('openai')).embed(['four']))[0][0], 4);
    assert.is(api.requests.length, 4);
  }),
);

test(
  'trying stops after six times, and after one for a query',
  withApi(async (api, open) => {
    api.script.push(
      ...Array(9).fill((send) => send(500, { error: 'down' }, { 'retry-after': '0.01' })),
    );
    assert.match(await failureOf((await open('ollama')).embed(['a'])), 'answered 500: down');
    assert.is(api.requests.length, 6);
    await failureOf((await open('ollama', { purpose: 'query' })).embed(['a']));
    assert.is(api.requests.length, 7);
  }),
);

test(
  'what cannot pass is not tried again, and its message has the cure and never the key',
  withApi(async (api, open) => {
    const cases = [
      [
        'openai',
        401,
        { error: { message: `Incorrect API key provided: ${KEY}` } },
        'Check OPENAI_API_KEY',
      ],
      [
        'openai',
        429,
        { error: { message: 'Over quota', code: 'insufficient_quota' } },
        "account's limits",
      ],
      ['openai', 400, { error: { message: null } }, 'Check embedding.model'],
      ['openai', 307, '', 'redirects'],
      ['openai', 200, '<html>Welcome</html>', 'gave 0 vectors for 1 text'],
      ['openai', 200, { data: [null] }, 'gave 0 vectors for 1 text'],
      ['ollama', 200, { embeddings: [[1, null]] }, 'gave 0 vectors for 1 text'],
      [
        'ollama',
        404,
        { error: 'model "nomic-embed-text" not found' },
        'ollama pull nomic-embed-text',
      ],
    ];
    for (const [provider, status, answer, cure] of cases) {
      api.script.push((send) => send(status, answer, { location: `${api.url}/elsewhere` }));
      const message = await failureOf((await open(provider)).embed(['a']));
      assert.match(message, cure);
      assert.not.match(message, KEY);
    }
    assert.is(api.requests.length, cases.length);
  }),
);

test(
  'a server that hangs up is named',
  withApi(async (api, open) => {
    api.script.push((_, response) => response.destroy());
    const message = await failureOf((await open('ollama', { purpose: 'query' })).embed(['a']));
    assert.match(message, `ollama at ${api.url}/api/embed does not answer`);
  }),
);

test('openai without a key is refused when it is opened', async () => {
  delete process.env.OPENAI_API_KEY;
  assert.match(
    await failureOf(openEmbedder({ provider: 'openai' }, 'query')),
    'OPENAI_API_KEY is not set',
  );
});

test.run();
