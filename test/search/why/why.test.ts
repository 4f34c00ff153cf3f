import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { jsonl, TOKEN } from '../../support/records.ts';
import { folderAt, repositoryAt } from '../../support/repository.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { forked, hits, logIn, refusal, rolloutIn } from '../support.ts';
import {
  adding,
  authors,
  codexCalled,
  edited,
  inOrder,
  ran,
  use,
  worked,
  wrote,
} from './support.ts';

const line = (name) => `export const ${name} = compute('${name}', options);`;
const file = (...names) => names.map((name) => `${line(name)}\n`).join('');
const LATER = '2026-03-02T10:00:00.000Z';

test(
  'each way in which an agent writes is known, committed or not, and a person is nobody',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'src/a.ts': file('person', 'before', 'partly') });
    const path = repo.path('src/a.ts');
    const parent = worked(box, []);
    const subagent = logIn(box, { id: parent.id });
    subagent.user('Add it');
    use(subagent, ...edited(path, line('person'), file('person', 'sub')));
    const records = subagent.records.map((record) => ({ ...record, isSidechain: true }));
    box.write(join(dirname(parent.path), parent.id, 'subagents/agent-a.jsonl'), jsonl(records));
    const lead = rolloutIn(box);
    lead.turn('Split the work');
    const thread = lead.save();
    const source = { subagent: { thread_spawn: { parent_thread_id: thread.id } } };
    codexCalled(box, 'apply_patch', adding(path, line('spawned')), { meta: { source } });
    const program = `await tools.apply_patch(${JSON.stringify(adding(path, line('program')))})`;
    const python = `python3 - <<'EOF'\np = Path('src/a.ts')\np.write_text(p.read_text() + "${line('script')}\\n")\nEOF`;
    const expected = inOrder(
      null,
      [worked(box, [ran("sed -i 's/before/replaced/g' src/a.ts")]), 'shell'],
      [worked(box, [edited(path, "'partly'", "'wholly'")]), 'edit'],
      [parent, 'edit'],
      [worked(box, [ran(`cd src && cat >> a.ts <<'EOF'\n${line('here')}\nEOF`)]), 'shell'],
      [codexCalled(box, 'apply_patch', adding('src/a.ts', line('patch'))), 'edit'],
      [codexCalled(box, 'exec', program), 'edit'],
      [codexCalled(box, 'exec_command', { cmd: python, workdir: repo.root }), 'shell'],
      [thread, 'edit'],
    );
    repo.write({
      'src/a.ts':
        file('person', 'replaced') +
        `${line('partly').replace("'partly'", "'wholly'")}\n` +
        file('sub', 'here', 'patch', 'program', 'script', 'spawned'),
    });
    assert.equal(await authors(box, 'src/a.ts'), expected);
    repo.commit();
    assert.equal(await authors(box, 'HEAD'), expected);
    assert.equal(await authors(box, 'a.ts#L4-L5', { cwd: repo.path('src') }), {
      4: expected[4],
      5: expected[5],
    });
    const [hit] = await box.json(['why', '@src/a.ts:4:17:']);
    assert.equal(
      [hit.by_subagent, hit.turn, hit.prompt, hit.lines[0].commit],
      [true, 1, 'Do the work', repo.git('rev-parse', 'HEAD')],
    );
  }),
);

test(
  'reading, quoting, failing, repeating, inheriting and working elsewhere are not writing',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'a.ts': '' });
    const path = repo.path('a.ts');
    const author = worked(box, [wrote(path, file('mine'))]);
    forked(box, author, ['go on']);
    const unmarked = logIn(box);
    const { id } = unmarked.save();
    unmarked.records.push(...author.log.records.map((record) => ({ ...record, sessionId: id })));
    unmarked.leaf = author.log.leaf;
    unmarked.turn('go on');
    unmarked.save();

    const other = repositoryAt(join(box.home, 'other'), { 'b.ts': 'another history' });
    const both = file('mine', 'human');
    worked(
      box,
      [
        ['Read', { file_path: path }, { text: both }],
        ran(`grep -F "${line('human')}" a.ts`, { text: both }),
        wrote(repo.path('review.md'), both),
        edited(path, '', both, { is_error: true, text: "The user doesn't want to proceed" }),
        edited(path, both, `  ${line('mine')}\n  ${line('human')}\n`),
        ['Write', { file_path: path, content: file('mine') }],
        wrote(other.path('a.ts'), both),
        edited(path, '', 'export const limit = 100000000000;'),
      ],
      { time: LATER },
    );
    repo.write({ 'a.ts': `${both}export const limit = 100;\n` });
    assert.equal(await authors(box, 'a.ts'), inOrder([author, 'edit']));

    repo.commit();
    worked(box, [wrote(path, both)], { time: new Date(Date.now() + 60_000).toISOString() });
    assert.equal(await authors(box, 'a.ts:1'), inOrder([author, 'edit']));
    await box.json(['forget', id]);
    await box.json(['forget', author.id]);
    fs.rmSync(join(box.claudeHome, 'projects'), { recursive: true });
    const left = Object.values(await authors(box, 'a.ts:1'));
    assert.equal(
      left.map((each) => each.split(' ')[0]),
      (await hits(box, 'grep')).map((hit) => hit.id),
    );
  }),
);

test(
  'an author survives a worktree, a squash, a rebase, a formatter, a rename, a move and its transcript',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'README.md': 'start\n' });
    const tree = folderAt(join(box.home, 'wt'));
    repo.git('worktree', 'add', '-q', tree.root);
    const first = 'function retry(task) {\n  return attempt(task, {times: 3, label: "retry"})\n}\n';
    const more = `${first}\n${file('second', 'third', 'fourth')}`;
    const one = worked(box, [wrote(tree.path('draft.js'), first)], { cwd: tree.root });
    const two = worked(box, [edited(tree.path('net.js'), '}\n', more.slice(first.length - 2))], {
      cwd: tree.root,
      time: LATER,
    });
    tree.commit({ 'net.js': first }).commit({ 'net.js': more });
    repo.commit({ 'README.md': 'meanwhile\n' });
    tree.git('rebase', '-q', 'main');
    repo.git('merge', '--squash', 'wt');
    repo.commit().git('worktree', 'remove', tree.root);
    const squashed = repo.git('rev-parse', 'HEAD');

    const formatted = more.replace(
      /\{times.*/,
      "{\r\n\t\ttimes: 3,\r\n\t\tlabel: 'retry',\r\n\t});",
    );
    repo.commit({ 'net.js': formatted });
    worked(box, [
      ran('npx prettier -w . && git commit -am Format', {
        text: `[main ${repo.git('rev-parse', '--short', 'HEAD')}] Format`,
      }),
    ]);
    repo.commit({ 'net.js': null, 'lib/"net" wörk.js': formatted });
    await box.json(['index', '--all', '--keyword']);
    const cwd = join(box.home, 'moved');
    fs.renameSync(repo.root, cwd);
    fs.mkdirSync(repo.root);
    for (const folder of ['.claude/projects', '.cache'])
      fs.rmSync(join(box.home, folder), { recursive: true });

    const runs = (first, second) =>
      inOrder(...Array(first).fill([one, 'edit']), null, ...Array(second).fill([two, 'edit']));
    const worded = (all, blank) =>
      Object.fromEntries(Object.entries(all).filter(([at]) => at !== blank));
    assert.equal(worded(await authors(box, 'lib/"net" wörk.js', { cwd }), '7'), runs(6, 3));
    assert.equal(
      worded(await authors(box, 'net.js', { cwd, flags: ['--rev', squashed] }), '4'),
      runs(3, 3),
    );
  }),
);

test(
  'a line whose text is nowhere goes to who made its commit, or else wrote the rest of it',
  inSandbox(async (box) => {
    const repo = repositoryAt(box.project, { 'README.md': 'start\n' });
    repo.commit({ 'a.lock': 'generated by a tool\n' });
    const printed = worked(box, [
      ran('git commit -am work', {
        text: `[main ${repo.git('rev-parse', '--short', 'HEAD')}] work`,
      }),
    ]);
    assert.equal(await authors(box, 'a.lock:1'), inOrder([printed, 'commit']));

    repo.write({ 'b.lock': 'generated too\n' }).git('add', '.');
    repo.git('commit', '-qm', 'Bump', `--date=${LATER}`);
    worked(box, [ran('git commit -qm Bump')]);
    const quiet = worked(box, [ran('git commit -qm Bump')], { time: LATER });
    assert.equal(await authors(box, 'b.lock:1'), inOrder([quiet, 'commit']));

    const most = worked(box, [wrote(repo.path('c.ts'), file('one', 'two'))]);
    repo.commit({ 'c.ts': file('one', 'two'), 'c.lock': 'generated as well\n' });
    assert.equal(await authors(box, 'c.lock:1'), inOrder([most, 'rest-of-commit']));
    assert.match((await box.run(['why', 'c.lock:1'])).stdout, 'who typed the text is not known');
    assert.match((await box.run(['why', 'README.md:1'])).stdout, /^No conversation is known/);
  }),
);

test(
  'it works outside git, names the prompt behind a "yes", and explains what it cannot take',
  inSandbox(async (box) => {
    const log = logIn(box);
    log.turn('Plan a cache for the menu', 'Shall I?');
    log.user('yes please');
    log.reply('A map is enough, \x1b[31msince the menu is small.', { stop_reason: 'tool_use' });
    use(log, ...wrote(join(box.project, 'a.ts'), file('cache')));
    log.reply(`The cache is in. ${TOKEN}`);
    log.save();
    box.write(join(box.project, 'a.ts'), `\ufeff${line('cache')}\r\n`);
    assert.match(
      (await box.run(['why', 'a.ts:1'])).stdout,
      /turn 2 of 2[^]*Asked Plan a cache.*\n +Then +yes please\n +Said +A map is enough, since.*\n +Ended The cache is in/,
    );

    const [{ reply }] = await box.json(['why', 'a.ts'], { env: { CODEX_THREAD_ID: 'mine' } });
    assert.is(reply, 'The cache is in. [secret masked]');

    const codes = async (...each) =>
      Promise.all(each.map(async (args) => (await refusal(box, ['why', ...args])).code));
    assert.equal(await codes(['a.ts:2'], ['a.ts:0'], ['b.ts:1'], ['.']), [
      'no_line',
      'usage',
      'no_file',
      'usage',
    ]);
    repositoryAt(box.project, {});
    assert.equal(
      await codes(['a.ts:2'], [randomUUID()], ['a.ts', '--rev=--all'], ['b.ts', '--rev', 'HEAD']),
      ['no_line', 'no_file', 'unknown_commit', 'no_file'],
    );
  }),
);

test.run();
