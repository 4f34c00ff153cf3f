import fs from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../../support/poll.ts';
import { folderAt, lines, repositoryAt } from '../../support/repository.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { talk } from '../../support/talk.ts';
import { authors } from './support.ts';

const made = (name) => `export const ${name} = generated(${name.length});\n`;
const by = ({ id }) => `${id} checkpoint`;

/** Lets the clock pass what `why` allows for the difference between clocks. */
function later() {
  const now = Date.now();
  return until(() => Date.now() > now + 40);
}

test(
  "a program's lines are its turn's, and not the user's, moved, reformatted or pulled ones",
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: lines(), '.gitignore': 'hidden\n' });
    const agent = talk(box);
    const [byHand, generated] = ['typed(by, hand)', made('first').trim()];
    repo.write({ hidden: made('hidden'), old: made('renamed') });
    await agent.turn('talk');
    repo.write({ a: lines({ 1: byHand }) });
    await agent.turn('generate', async () => {
      await agent.run('npm run generate', () =>
        repo.write({
          a: lines({ 1: '  typed(\n  by,\n  hand,\n)', 5: generated }),
          ...{ old: null, renamed: made('renamed'), '.gitignore': '' },
        }),
      );
      await later();
      repo.write({ meanwhile: made('meanwhile') });
      await later();
      await agent.run('npm test');
    });
    await agent.turn('look', () => agent.run('ls', () => repo.write({ read: made('read') })));
    await agent.turn('restore', () =>
      agent.run('git stash pop', () => repo.write({ popped: made('popped') })),
    );
    const [hit] = await box.json(['why', 'a:8']);
    assert.equal([hit.turn, hit.prompt, hit.evidence], [2, 'generate', 'checkpoint']);
    fs.appendFileSync(repo.path('a'), `${generated}\n`);
    assert.equal(await authors(box, 'a'), { 8: by(agent) });

    await agent.turn('update', () =>
      agent.run('make update', () => repo.commit({ pulled: made('pulled') })),
    );
    const moved = folderAt(`${repo.root}-moved`);
    const everyLine = async ({ root }) =>
      (await box.json(['why', 'HEAD'], { cwd: root })).flatMap(({ lines }) =>
        lines.map(({ path, start, end }) => `${path}:${start}-${end}`),
      );
    assert.equal(await everyLine(repo), ['a:8-8']);
    fs.renameSync(repo.root, moved.root);
    assert.equal(await everyLine(moved), ['a:8-8']);
  }),
);

test(
  'nobody is named after an overtaken checkpoint, or with two at work, even if one is forgotten',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: '' });
    const [agent, other] = [talk(box), talk(box)];
    const add = (name) => fs.appendFileSync(repo.path('a'), made(name));
    await agent.turn('alone', () => agent.run('make', () => add('alone')));

    other.say('meanwhile');
    await other.event('prompt');
    await other.run('make all', () =>
      agent.turn('together', () => agent.run('make', () => add('together'))),
    );
    other.reply('done');
    await other.event('stop');

    add('byHand');
    const at = Date.now();
    agent.say('quick');
    await later();
    await agent.run('make', () => add('quick'));
    await agent.event('prompt', { at });
    agent.reply('done');
    await agent.event('stop');

    assert.equal(await authors(box, 'a'), { 1: by(agent) });
    assert.match((await box.run(['forget', other.id])).stderr, /checkpoints hold.*30 days/);
    assert.equal(await authors(box, 'a'), { 1: by(agent) });
    await box.json(['forget', agent.id]);
    assert.equal(await authors(box, 'a'), {});
  }),
);

test(
  'what a rewind or a git merge brings in stays with the turn that made it',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: lines() });
    const agent = talk(box);
    await agent.turn('make', () => agent.run('make', () => repo.write({ a: made('first') })));
    await agent.turn('clean', () => agent.run('make clean', () => repo.write({ a: '' })));
    await agent.turn('back', () =>
      agent.run('./back.sh', () => box.json(['rewind', '1', ...agent.from])),
    );
    const turnOf = async (target) => (await box.json(['why', target])).map(({ turn }) => turn);
    assert.equal(await turnOf('a:1'), [1]);

    const worktree = folderAt(`${box.home}/worktree`);
    repo.git('worktree', 'add', '-q', '-b', 'side', worktree.root);
    const side = talk(box, { cwd: worktree.root });
    await side.turn('make', () => side.run('make', () => worktree.write({ b: made('side') })));
    repo.write({ b: made('side') });
    assert.equal(await authors(box, 'b'), {});
    worktree.commit();
    repo.write({ b: null });
    await agent.turn('merge', () => agent.run('git merge side', () => repo.git('merge', 'side')));
    repo.git('worktree', 'remove', worktree.root);
    assert.equal(await authors(box, 'b'), { 1: by(side) });
  }),
);

test.run();
