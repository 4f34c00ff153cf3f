import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { serve } from '../../support/embedding-api.ts';
import { modelFolder } from '../../support/embedding.ts';
import { until } from '../../support/poll.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { REWORDED, search, without, writeTalks } from '../vectors/support.ts';

const NAME = 'Xenova/all-MiniLM-L6-v2';
const REVISION = '751bff37182d3f1213fa05d7196b954e230abad9';
const WEIGHTS = 'onnx/model_quantized.onnx';

/** A sandbox whose hub is on loopback and has the real model. `hub.midway` meets the weights. */
const withHub = (run) =>
  inSandbox(async (box) => {
    const source = await modelFolder();
    const hub = { asked: [], midway: undefined };
    const server = await serve(async ({ url }, response) => {
      hub.asked.push(url);
      const [, name] = url.split(`/${NAME}/resolve/${REVISION}/`);
      if (!name) return response.writeHead(401).end();
      const bytes = fs.readFileSync(join(source, name));
      const half = bytes.length >> 1;
      response.writeHead(200, { 'content-length': bytes.length });
      await new Promise((sent) => response.write(bytes.subarray(0, half), sent));
      if (name === WEIGHTS) await hub.midway?.(response);
      response.end(bytes.subarray(half));
    });
    Object.assign(box.env, { HF_ENDPOINT: server.url, HF_HUB_OFFLINE: '' });
    const folder = join(box.home, '.cache/forkmux/models', NAME);
    await run(box, { hub, folder, ...writeTalks(box) }).finally(server.stop);
  });

test(
  'the model is downloaded once, with notice and progress, and never asked for again',
  withHub(async (box, { hub, folder, login }) => {
    const { promise, resolve } = gate();
    hub.midway = () => promise;
    const pane = await box.open(['sh', '-c', 'forkmux index --all; cat']);
    const screen = () => box.tmux('capture-pane', '-p', '-t', pane.id);
    await until(async () => /Downloading the model .*B of 2[\d.]+ MB/.test(await screen()), screen);
    assert.match(await screen(), `Downloading the model ${NAME} from ${box.env.HF_ENDPOINT}`);
    resolve();
    await until(async () => /Vectors +ready/.test(await screen()));

    assert.is(fs.statSync(join(folder, WEIGHTS)).mode & 0o777, 0o600);
    assert.equal((await search(box, REWORDED)).ids, [login]);
    assert.is((await box.run(['index', '--all'])).stderr, '');
    assert.is(hub.asked.length, 3);
  }),
);

function gate() {
  let resolve;
  return { promise: new Promise((open) => (resolve = open)), resolve };
}

test(
  'a download that breaks off leaves no model, is reported by queries, and works the next time',
  withHub(async (box, { hub, folder, login, socket }) => {
    hub.midway = (response) => response.destroy();
    const { exitCode, stderr } = await box.run(['index', '--all']);
    assert.is(exitCode, 1);
    assert.match(stderr, `Cannot download ${NAME}`);
    assert.equal(fs.readdirSync(join(folder, 'onnx')), []);
    const { ids, notes } = await search(box, 'websocket');
    assert.equal(ids, [socket]);
    assert.match(notes, 'Keyword results only. Cannot download');

    hub.midway = undefined;
    await box.json(['index', '--all']);
    assert.equal(await search(box, REWORDED), { ids: [login], notes: '' });
  }),
);

test(
  'a model that is damaged on disk is downloaded again',
  withHub(async (box, { folder, login, socket }) => {
    await box.json(['index', '--all']);
    const weights = join(folder, WEIGHTS);
    const whole = fs.readFileSync(weights);
    fs.truncateSync(weights, 1000);
    const { ids, notes } = await search(box, 'websocket');
    assert.equal(ids, [socket]);
    assert.match(notes, 'It was damaged');
    await box.json(['index', '--all']);

    // This one still loads.
    fs.writeFileSync(weights, Buffer.from(whole).fill(0, 5e6, 5e6 + 100));
    await box.json(['index', '--all']);
    assert.ok(fs.readFileSync(weights).equals(whole));
    assert.equal((await search(box, REWORDED)).ids, [login]);
  }),
);

test(
  'no weights are fetched for --keyword, for an unknown name, or where they could not run',
  withHub(async (box, { hub }) => {
    await box.json(['index', '--all', '--keyword']);
    assert.equal(hub.asked, []);
    const unknown = await box.run(['index', '--all'], {
      env: { FORKMUX_EMBEDDING_MODEL: 'a/typo' },
    });
    assert.match(unknown.stderr, 'no public model of that name');
    const bare = await box.run(['index', '--all'], { env: without(box, 'onnxruntime-node') });
    assert.match(bare.stderr, 'onnxruntime-node does not load here');
    assert.ok(hub.asked.every((url) => url.endsWith('/config.json')));
  }),
);

test.run();
