import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { atEachStep, FAULTS, runWithFault } from '../support/faults.ts';
import { agreedTree, assertExplained, panesSettle, refusalOf, treeFile } from '../support/forks.ts';
import { until } from '../support/poll.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

const filesIn = (box, folder) =>
  fs
    .readdirSync(join(box.home, folder), { recursive: true })
    .filter((name) => fs.statSync(join(box.home, folder, name)).isFile())
    .sort();
const seedOf = (box, id) => join(box.home, `.local/share/forkmux/seeds/${id}.jsonl`);

for (const fault of FAULTS) {
  test(
    `${fault} at each step of a fork leaves a whole fork or none`,
    inSandbox(async (box) => {
      const root = standIn(box);
      const history = fs.readFileSync(box.transcript(root), 'utf8');
      const names = ['main', (await box.json(['that', 'first', '--from', root])).name];
      await atEachStep(fault, async (run, at) => {
        const args = ['that', `f${at}`, '--from', 'first', '--mode', 'window'];
        const before = filesIn(box, '.local/share/forkmux');
        const result = await run(box, args);
        assertExplained(result, fault);

        const nodes = await agreedTree(box);
        const made = nodes.find(({ name }) => name === `f${at}`);
        if (fault !== 'SIGKILL') assert.is(Boolean(made), result.exitCode === 0);
        if (fault === 'ENOSPC' && !made) assert.equal(filesIn(box, '.local/share/forkmux'), before);
        const { id } = made ?? (await box.json(args));
        assert.is(fs.readFileSync(seedOf(box, id), 'utf8'), history);
        assert.equal(nodes.map(({ name }) => name).slice(0, names.length), names);
        names.push(`f${at}`);
      });
      assert.is(fs.readFileSync(box.transcript(root), 'utf8'), history);
    }),
  );

  test(
    `${fault} at each step of off leaves forks that a second off closes`,
    inSandbox(async (box) => {
      const root = standIn(box);
      const bystander = await box.json(['that', 'bystander', '--from', root]);
      await atEachStep(fault, async (run, at) => {
        const top = await box.json(['that', `f${at}`, '--from', root]);
        const child = await box.json(['that', `c${at}`, '--from', top.id, '--mode', 'pane']);
        const args = ['off', top.name, '--force'];
        assertExplained(await run(box, args), fault);

        const isOpen = (await agreedTree(box)).some(({ id, closed }) => id === top.id && !closed);
        assert.is(await refusalOf(box, args), isOpen ? undefined : 'already_closed');
        assert.equal(await box.panes(), [bystander.pane_id]);
        assert.ok([top, child].every(({ id }) => fs.existsSync(seedOf(box, id))));
      });
    }),
  );
}

test(
  'a fork that waited for the lock of a killed one sees the name that it took',
  inSandbox(async (box) => {
    const args = ['that', 'a', '--from', standIn(box)];
    const lock = `${treeFile(box)}.lock`;
    // The killed fork's pane does not say whose it is until the second fork has made its plan.
    const tmux = fs.realpathSync(join(box.bin, 'tmux'));
    const stall = `[ "$2" != set-option ] || until [ -e ${box.home}/go ]; do sleep 0.05; done`;
    fs.rmSync(join(box.bin, 'tmux'));
    box.write(join(box.bin, 'tmux'), `#!/bin/sh\n${stall}\nexec ${tmux} "$@"\n`, 0o755);

    await runWithFault(box, args, { matching: /^open .*forks\.json/, keepLocks: true });
    const second = refusalOf(box, args);
    await until(() => fs.readdirSync(join(box.home, '.local/share/forkmux/seeds')).length === 2);
    box.write('go', '');
    await panesSettle(box);
    fs.utimesSync(lock, 1, 1);
    assert.is(await second, 'name_taken');
    assert.is((await agreedTree(box)).length, 2);
  }),
);

test(
  'the script of a killed launch, which holds the environment, is removed by a later one',
  inSandbox(async (box) => {
    const args = ['that', 'a', '--from', standIn(box)];
    await runWithFault(box, args, { matching: /new-session/ });
    const [left] = filesIn(box, '.cache/forkmux/launch');
    const script = join(box.home, '.cache/forkmux/launch', left);
    fs.utimesSync(script, 1, 1);
    await box.json(args);
    assert.not(fs.existsSync(script));
  }),
);

test(
  'queue still shows the live tree when nothing can be written',
  inSandbox(async (box) => {
    await box.json(['that', 'a', '--from', standIn(box)]);
    const nodes = await agreedTree(box);
    box.write(treeFile(box), '{"torn');
    for (const fault of ['ENOSPC', 'EROFS']) {
      const { stdout, struck } = await runWithFault(box, ['queue', '--json'], { fault });
      assert.ok(struck);
      assert.equal(
        JSON.parse(stdout).map(({ id }) => id),
        nodes.map(({ id }) => id),
      );
    }
    assert.is(fs.readFileSync(treeFile(box), 'utf8'), '{"torn');
  }),
);

test.run();
