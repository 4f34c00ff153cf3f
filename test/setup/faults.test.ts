import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { readText } from '../../scripts/lib/system/files.ts';
import { FAULTS, runWithFault } from '../support/faults.ts';
import { assertExplained } from '../support/forks.ts';
import { inSandbox } from '../support/sandbox.ts';

const INSTALL = ['install', '--yes', '--mode', 'pane', '--tmux'];
const PROGRAM = '.local/share/forkmux/program';
const OLD_SCRIPT = '.claude/scripts/fork-that.sh';
const THEIRS = {
  '.claude/settings.json': '{\n  "model": "opus"\n}\n',
  '.claude/commands/fork-off.md': 'my own command\n',
  '.config/forkmux/config.json': '{\n  // mine\n  "exploreParallelism": 2\n}\n',
  '.tmux.conf': 'set -g mouse on\n',
  [OLD_SCRIPT]: '# get-forked\n',
};
const EVERY_STEP = process.env.FORKMUX_TEST_EVERY === '1';

/** A user with files of their own and an older copy of the program. */
function setScene(box) {
  fs.rmSync(box.home, { recursive: true });
  fs.mkdirSync(box.project, { recursive: true });
  for (const [path, text] of Object.entries(THEIRS)) box.write(path, text);
  box.write(`${PROGRAM}/bin/forkmux`, '#!/bin/sh\n', 0o755);
}

/** Every file outside the program's copy, without the drafts that a killed save leaves. */
function contents(box) {
  const names = fs
    .readdirSync(box.home, { recursive: true })
    .filter((name) => !name.startsWith(PROGRAM) && !/\.\d{4,}$/.test(name))
    .filter((name) => fs.statSync(join(box.home, name)).isFile());
  return Object.fromEntries(
    names.map((name) => [name, fs.readFileSync(join(box.home, name), 'utf8')]),
  );
}

/** Of hundreds of steps, most repeat another on a neighbouring file. This keeps one of each kind. */
function chosenSteps(steps, fault) {
  const kindOf = (step) => {
    const isTheirs = Object.keys(THEIRS).some((path) => step.includes(path));
    if (step.includes('program.new/')) return step.split(' ')[0];
    // A write that fails is undone in the same way at whichever call it fails.
    if (fault !== 'SIGKILL')
      return step.replace(/^\w+ /, '').replace(isTheirs ? /\.\d+$/ : /[^/]+$/, '');
    return isTheirs || step.includes(PROGRAM) ? step : step.split(' ')[0];
  };
  // Codex has a folder for each command.
  const kinds = steps.map((step) => kindOf(step.replace(/(?<=\.codex\/skills\/)[^/]+/, 'NAME')));
  return kinds.flatMap((kind, at) => (EVERY_STEP || kinds.indexOf(kind) === at ? [at + 1] : []));
}

function assertKept(box, installed, step) {
  const read = (path) => readText(join(box.home, path));
  for (const [path, text] of Object.entries(THEIRS)) {
    const kept = read(`${path}.before-forkmux`) ?? read(path);
    assert.ok([text, installed[path]].includes(kept), `${path} after ${step}`);
  }
}

// Each install goes on from what the last one left, so that none has to redo the steps before its own.
test(
  'killed at each of its steps in turn, install loses no setting and ends as one that never was',
  inSandbox(async (box) => {
    setScene(box);
    const { steps } = await runWithFault(box, INSTALL, { at: Infinity });
    const installed = contents(box);
    const names = steps.map((step) => step.replace(/\.\d{4,}$/, '.'));
    setScene(box);
    for (const [index, name] of names.entries()) {
      const matching = new RegExp(`^${name.replace(/[^\w\s]/g, '\\$&')}\\d*$`);
      const at = names.slice(0, index + 1).filter((other) => other === name).length;
      const kill = () => runWithFault(box, INSTALL, { matching, at });
      // What is done only once, such as making a folder, has to start from the scene again.
      if (!(await kill()).struck) assert.ok((setScene(box), await kill()).struck, name);
      assertKept(box, installed, name);
    }
    await box.json(INSTALL);
    assert.equal(contents(box), installed);
  }),
);

for (const fault of FAULTS) {
  test(
    `${fault} during install loses no setting, and a second install finishes it`,
    inSandbox(async (box) => {
      setScene(box);
      const { steps } = await runWithFault(box, INSTALL, { at: Infinity });
      const installed = contents(box);
      assert.match(installed['.claude/settings.json'], /opus[^]*hook claude/);

      for (const at of chosenSteps(steps, fault)) {
        setScene(box);
        const result = await runWithFault(box, INSTALL, { fault, at });
        assert.ok(result.struck);
        assertExplained(result, fault);
        assertKept(box, installed, result.struck);
        await box.json(INSTALL);
        assert.equal(contents(box), installed, `after ${result.struck}`);
        const program = join(box.home, PROGRAM, 'bin/forkmux');
        assert.is((await box.exec(program, ['queue', '--json'])).stdout, '[]');
      }
    }),
  );
}

test.run();
