import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { pastConversation, standIn } from '../support/stand-in.ts';
import { bytesIn, dataOf } from '../support/talk.ts';

const DATA = '.local/share/forkmux';
const longAgo = new Date(Date.now() - 40 * 86_400_000);
const aged = (path) => (fs.utimesSync(path, longAgo, longAgo), path);

function rewrite(path, change) {
  const stored = JSON.parse(fs.readFileSync(path, 'utf8'));
  change(stored);
  fs.writeFileSync(path, JSON.stringify(stored));
}

test(
  'gc clears the seeds and stored histories that nothing needs, and lists them first',
  inSandbox(async (box) => {
    const from = ['--from', standIn(box)];
    const seeds = {};
    for (const name of ['open', 'recent', 'old']) {
      const { id } = await box.json(['that', name, ...from]);
      seeds[name] = aged(join(box.home, DATA, 'seeds', `${id}.jsonl`));
      if (name !== 'open') await box.json(['off', name]);
    }
    rewrite(join(box.claudeHome, 'forks.json'), ({ sessions }) => {
      sessions[basename(seeds.old, '.jsonl')].closed_at = longAgo.toISOString();
    });
    const file = (path) => box.write(`${DATA}/${path}`, 'text');
    const stale = [
      seeds.old,
      file(`seeds/${pastConversation(box)}.jsonl`),
      aged(file('seeds/lost.jsonl')),
      aged(box.write('.cache/forkmux/seeds/imported.jsonl', 'text')),
      aged(file('histories/unused.1.txt')),
    ];
    const [inUse, posted] = ['used', 'posted'].map((name) => aged(file(`histories/${name}.2.txt`)));
    const kept = [seeds.open, seeds.recent, inUse, posted];
    kept.push(file('seeds/starting.jsonl'), file('histories/new.3.txt'));
    pastConversation(box, { text: `Read them in ${inUse}` });
    aged(box.write(`${DATA}/inbox/someone/1.txt`, `Read them in ${posted}`));

    const listed = await box.json(['gc', '--dry-run']);
    assert.equal(listed.map(({ path }) => path).sort(), stale.toSorted());
    assert.equal(stale.filter(fs.existsSync), stale);
    assert.match((await box.run(['gc'])).stdout, 'Removed a stale history (4 B)');
    assert.equal([...stale, ...kept].filter(fs.existsSync), kept);
  }),
);

test(
  'after 30 days gc forgets a removed worktree, unless its merge has been undone',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { a: 'a' });
    const from = ['--from', standIn(box)];
    for (const name of ['kept', 'undone']) {
      const { cwd } = await box.json(['that', name, '--worktree', ...from]);
      folderAt(cwd).write({ [name]: name });
      await box.json(['off', name, '--merge']);
    }
    await box.json(['gc']);
    await box.json(['merge', '--undo', ...from]);
    const ledger = join(box.home, DATA, 'worktrees.json');
    rewrite(ledger, ({ worktrees }) => {
      for (const worktree of worktrees) worktree.removed_at &&= longAgo.toISOString();
    });
    await box.json(['gc']);
    const { worktrees } = JSON.parse(fs.readFileSync(ledger, 'utf8'));
    assert.equal(
      worktrees.map(({ name }) => name),
      ['undone'],
    );
    repo.git('gc', '-q', '--prune=now');
    await box.json(['merge', 'undone', ...from]);
    assert.equal(repo.files(), { a: 'a', kept: 'kept', undone: 'undone' });
  }),
);

test(
  'ignored results and a process outside tmux keep a worktree, and a large file is freed in the end',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { '.gitignore': 'out/\n' }).write({
      db: randomBytes(12e6),
    });
    const job = folderAt(
      (await box.json(['that', 'job', '--worktree', '--from', standIn(box)])).cwd,
    );
    job.write({ 'out/report.md': 'findings', 'out/model.bin': 'x'.repeat(11e6) });
    assert.match(
      (await box.run(['off', 'job'])).stdout,
      /2 unmerged files.*ignores: out.model.bin, out.report.md/,
    );
    const sweep = async (...args) => (await box.json(['gc', ...args]))[0];
    const kept = await sweep();
    assert.equal([kept.state, kept.removed, kept.ignored.length], ['unmerged', false, 2]);

    const server = box.exec('sleep', ['60'], { cwd: job.root });
    assert.match((await sweep('--force')).detail, `Process ${server.pid} works in it: sleep 60`);
    server.kill();
    assert.is((await sweep('--force')).removed, true);
    rewrite(
      dataOf(box, 'worktrees.json'),
      ({ worktrees }) => (worktrees[0].removed_at = longAgo.toISOString()),
    );
    await sweep();
    assert.ok(bytesIn(dataOf(box)) + bytesIn(repo.path('.git')) < 200_000);
  }),
);

test.run();
