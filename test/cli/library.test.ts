import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inSandbox, root } from '../support/sandbox.ts';
import { conversation } from '../support/scene.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';

/** Runs a program that depends on forkmux, and gives the JSON that it prints. */
async function program(box, file, text, options) {
  fs.mkdirSync(join(box.project, 'node_modules'));
  fs.symlinkSync(root, join(box.project, 'node_modules/forkmux'));
  const path = box.write(join(box.project, file), text);
  const { stdout, stderr } = await box.exec('node', [path], { ...options, reject: true });
  assert.is(stderr, '');
  return JSON.parse(stdout);
}

const examples = [
  ...fs.readFileSync(join(root, 'docs/scripting.md'), 'utf8').matchAll(/```js\n([^]*?)```/g),
].map(([, code]) => code);

test(
  "the manual's example forks, reads the reply and closes",
  inSandbox(async (box) => {
    const parent = await conversation(box);
    box.model.on(/Review/, '"Looks good."');
    const env = { TMUX_PANE: parent.id };
    assert.is(await program(box, 'a.mjs', examples[0], { env }), 'Looks good.');
    assert.match(box.model.requests.at(-1).text, 'kumquat');
    assert.equal(await box.panes(), [parent.id]);
  }),
);

test(
  "smart-fork's calls find a conversation and fork it",
  inSandbox(async (box) => {
    standIn(box);
    const id = pastConversation(box, { text: 'add JWT authentication' });
    const text = `${examples[1]}\nconsole.log(JSON.stringify({ best, fork }));`;
    const { best, fork } = await program(box, 'a.mjs', text);
    assert.is(best.session.id, id);
    assert.ok(best.score > 0 && best.score <= 1);
    assert.is(fork.parent, id);
    assert.equal(await box.panes(), [fork.pane_id]);
  }),
);

test(
  'from CommonJS, text stays text and wrong input is a typed error',
  inSandbox(async (box) => {
    const from = standIn(box);
    const text = `const forkmux = require('forkmux');
      const refusal = (error) => error instanceof forkmux.ForkmuxError && error.code;
      Promise.all([
        forkmux.this({ name: 'a', prompt: '--help', from: '${from}', worktree: false, dryRun: true }),
        forkmux.that({ name: 'a', mode: 'tab' }).catch(refusal),
        forkmux.that({ name: 'a', nmae: 'b' }).catch(refusal),
        forkmux.that({ prompt: 'nameless' }).catch(refusal),
        forkmux.that('a').catch(refusal),
        forkmux.off({ name: 'nobody' }).catch(refusal),
        forkmux.queue(),
      ]).then((results) => console.log(JSON.stringify(results)));`;
    const [plan, ...rest] = await program(box, 'a.cjs', text);
    assert.equal(plan.argv.slice(-2), ['--', '--help']);
    assert.equal(rest, ['usage', 'usage', 'usage', 'usage', 'unknown_node', []]);
  }),
);

test(
  'of two calls at once, each gets its own notes',
  inSandbox(async (box) => {
    box.write('.claude/forks.json', '{"sessions": {');
    const text = `import { config, queue } from 'forkmux';
      const notes = { queue: [], config: [] };
      await Promise.all([
        queue({}, { onNote: (note) => notes.queue.push(note) }),
        config({}, { onNote: (note) => notes.config.push(note) }),
      ]);
      console.log(JSON.stringify(notes));`;
    const notes = await program(box, 'a.mjs', text);
    assert.match(notes.queue[0], 'was corrupt');
    assert.equal(notes.config, []);
  }),
);

test('every command that needs no terminal is a function', async () => {
  const library = await import(join(root, 'dist/library.cjs'));
  const lacking = JSON.parse(fs.readFileSync(join(root, 'dist/catalog.json'), 'utf8'))
    .map(({ name }) => name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()))
    .filter((name) => typeof library[name] !== 'function');
  assert.equal(lacking, ['completion', 'help', 'ui']);
});

test.run();
