import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox } from '../support/sandbox.ts';

test(
  'set, get, show and unset',
  inSandbox(async (box) => {
    const set = await box.run(['config', 'set', 'mode', 'Pane'], { env: { FORK_MODE: 'window' } });
    assert.match(set.stderr, 'FORK_MODE is set and wins');
    assert.is((await box.run(['config', 'get', 'mode'])).stdout, 'pane');
    assert.match((await box.run(['config', '--show'])).stdout, /^mode +pane +~.*config\.json:3/m);
    await box.json(['config', 'unset', 'mode']);
    assert.is(await box.json(['config', 'get', 'mode']), 'session');
    assert.is((await box.run(['config', 'set', 'mode'])).exitCode, 2);
  }),
);

test(
  "smart-fork's flags work, and a new provider drops the old one's model",
  inSandbox(async (box) => {
    await box.json(['config', '--set-model', 'multilingual']);
    await box.json(['config', '--set-embedding', 'local']);
    assert.is(await box.json(['config', 'get', 'embedding.model']), 'multilingual');
    await box.json(['config', 'unset', 'embedding.provider']);
    await box.json(['config', '--set-embedding', 'ollama']);
    assert.is(await box.json(['config', 'get', 'embedding.model']), null);
    await box.json(['config', '--set-embedding', 'openai', '--set-model', 'large']);
    assert.is(await box.json(['config', 'get', 'embedding.model']), 'large');
  }),
);

test.run();
