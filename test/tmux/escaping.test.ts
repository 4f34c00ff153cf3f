import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { openPane } from '../../scripts/lib/tmux/open.ts';
import { listPanes, setPaneOptions } from '../../scripts/lib/tmux/panes.ts';
import { literal, tmux } from '../../scripts/lib/tmux/run.ts';
import { until } from '../support/poll.ts';
import { sandbox } from '../support/sandbox.ts';

const test = suite();
let box, pane;
test.before(async () => {
  box = await sandbox();
  process.env.PATH = box.env.PATH;
  await box.open(['cat']);
  [pane] = await listPanes(box.socket);
});
test.after(() => box.stop());

const PIECES = [
  ...'#{}[](),;\\"\' $%~-=*`é漢',
  '😀',
  '##',
  '#[',
  '#S',
  '#{pane_id}',
  '\\;',
  '%H',
  '$HOME',
];
const textOf = (...more) => fc.string({ unit: fc.constantFrom(...PIECES, ...more), minLength: 1 });
const holds = (property, numRuns) => fc.assert(property, { seed: 1, numRuns });

test('an argument reaches tmux as it is, and never ends the command', () =>
  holds(
    fc.asyncProperty(textOf('\n', '\t'), async (text) => {
      const commands = [
        ['set-buffer', '-b', 'b', '--', text],
        ['set-buffer', '-a', '-b', 'b', '.'],
        ['show-buffer', '-b', 'b'],
      ];
      assert.is(await tmux(commands, pane), `${text}.`);
    }),
    150,
  ));

test('a literal expands to itself', () =>
  holds(
    fc.asyncProperty(textOf('#(echo ran)'), async (text) => {
      await setPaneOptions(pane, { '@plain': text });
      const commands = [
        ['set-option', '-F', '-g', '--', '@expanded', literal(text)],
        ['display-message', '-p', '-t', pane.id, '#{==:#{@expanded},#{@plain}}'],
      ];
      assert.is(await tmux(commands, pane), '1');
    }),
    100,
  ));

test("a job's folder, arguments and variables arrive as text, and nothing in them runs", () => {
  const text = textOf('\n', '\t', '#(touch $HOME/ran)', '$(touch $HOME/ran)', '`touch $HOME/ran`');
  const report = 'printf "%s\\0" "$PWD" "$VALUE" "$1" >"$0.part" && mv "$0.part" "$0"';
  let jobs = 0;
  return holds(
    fc.asyncProperty(
      text,
      text,
      fc.constantFrom('session', 'window'),
      async (folder, value, kind) => {
        const tag = `job${++jobs}`;
        const [cwd, out] = [join(box.base, 'in', folder), join(box.base, tag)];
        fs.mkdirSync(cwd, { recursive: true });
        const argv = ['/bin/sh', '-c', report, out, value];
        const job = { argv, cwd, tag, env: { ...box.env, VALUE: value }, options: {} };
        assert.is((await openPane(tag, { kind, beside: pane }, job)).tag, tag);
        await until(() => fs.existsSync(out));
        assert.equal(fs.readFileSync(out, 'utf8').split('\0'), [cwd, value, value, '']);
        assert.not(fs.existsSync(join(box.home, 'ran')));
      },
    ),
    40,
  );
});

test("no session name or pane title shifts a pane's fields", async () => {
  let renamed = 0;
  await holds(
    fc.asyncProperty(textOf('\t', '\n', '\n%9\t'), async (text) => {
      // Some versions of tmux refuse some names.
      await tmux([['rename-session', '-t', pane.session, '--', `s${literal(text)}`]], pane).then(
        () => renamed++,
        () => {},
      );
      await tmux([['select-pane', '-t', pane.id, '-T', literal(text)]], pane);
      const listed = (await listPanes(box.socket)).filter(({ tag }) => !tag);
      assert.equal(
        listed.map(({ id, socket, sessionName }) => [id, socket, /^(s|user)/.test(sessionName)]),
        [[pane.id, box.socket, true]],
      );
    }),
    30,
  );
  assert.ok(renamed > 0);
});

test('a name that another tool left in the tree is shown as it is', async () => {
  for (const kind of ['session', 'window', 'parked']) {
    const name = `${kind} #{pid} #(echo ran)`;
    const job = { argv: ['cat'], cwd: box.base, tag: kind, env: box.env, options: {} };
    const { id } = await openPane(name, { kind, beside: pane }, job);
    assert.is(await tmux([['display-message', '-p', '-t', id, '#{window_name}']], pane), name);
  }
});

test.run();
