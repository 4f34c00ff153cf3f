import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { filesOf, folder, held, recordsOf } from '../support/folders.ts';
import { until } from '../support/poll.ts';
import { claudeLog, codexLog, jsonl } from '../support/records.ts';
import { repositoryAt } from '../support/repository.ts';
import { inSandbox, root } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

const idsIn = async (box, dir) => (await box.json(['sessions', dir])).map(({ id }) => id);
const refusal = async (box, ...args) =>
  JSON.parse((await box.run([...args, '--json'])).stdout).error?.code;
const foldersOf = (box, id) => [...new Set(recordsOf(box.transcript(id)).map(({ cwd }) => cwd))];

test(
  'from a/app to b/app, only path fields change, and the model gets the text as it was',
  inSandbox(async (box) => {
    const [from, to] = ['a/app', 'b/app'].map((name) => folder(box, name));
    const text = `compare ${from} with ${from}2, {"cwd":"${from}"} \u2028 naïve 日本語 🍊`;
    const transcript = (cwd) => [
      log.records.slice(0, 2).map((record) => ({ ...record, cwd })),
      { ...log.records[2], cwd: `${cwd}/src` },
      { ...log.records[3], cwd: `${from}2` },
    ];
    const log = claudeLog({ home: box.home, cwd: from });
    log.turn(text);
    // Characters of four bytes, across every boundary at which the file is read.
    log.turn('go on', `x${'🍊'.repeat(70_000)}`);
    const torn = '{"type":"user","message":{"content":"cut sh';
    const { id } = log.save(jsonl(transcript(from).flat()) + torn);

    await box.json(['move', to, '--from', id]);
    assert.ok(fs.readFileSync(box.transcript(id), 'utf8') === jsonl(transcript(to).flat()) + torn);
    await box.exec('claude', ['--continue', '-p', 'and now?'], { cwd: to, reject: true });
    const [sent] = box.model.requests;
    assert.is(sent.session, id);
    assert.ok(sent.text.includes(text) && sent.text.includes('🍊'.repeat(70_000)));
  }),
);

test(
  'the client finds it in a folder with a very long name, or behind a link',
  inSandbox(async (box) => {
    const long = folder(box, `${'deep/'.repeat(45)}née`);
    fs.symlinkSync(long, join(box.home, 'short'));
    const { id } = held(box);
    assert.is((await box.json(['move', '~/short/', '--from', id])).to, long);
    assert.equal([await idsIn(box, '~/short'), await idsIn(box, '.')], [[id], []]);
    await box.exec('claude', ['--continue', '-p', 'and now?'], { cwd: long, reject: true });
    assert.is(box.model.requests[0].session, id);
  }),
);

test(
  'my_app and my-app, which the client files together, are kept apart',
  inSandbox(async (box) => {
    const [from, to] = ['my_app', 'my-app'].map((name) => folder(box, name));
    const [moved, other] = [held(box, from), held(box, from)];
    await box.json(['move', to, '--from', moved.id]);
    assert.equal([await idsIn(box, from), await idsIn(box, to)], [[other.id], [moved.id]]);
    assert.is(filesOf(box, moved.id).length, 3);
  }),
);

test(
  'a renamed project takes its subfolders, tree, snapshots, worktrees and index along',
  inSandbox(async (box) => {
    standIn(box);
    const [from, to] = ['app', 'renamed app'].map((name) => join(box.home, name));
    repositoryAt(from, { 'src/a.txt': 'one' });
    const top = held(box, from, 'all about kumquats');
    const [below, beside] = ['app/src', 'app2'].map((name) => held(box, folder(box, name)));
    const thread = codexLog({ home: box.home, cwd: from }).save();
    const memory = box.write(join(dirname(top.path), 'memory/MEMORY.md'), 'notes');
    await box.json(['snapshot', 'early', '--from', top.id]);
    const fork = await box.json(['that', 'apart', '--worktree', '--from', top.id]);
    await box.json(['detect', 'kumquats', '--all']);
    const { mtime } = fs.statSync(top.path);
    fs.renameSync(from, to);
    assert.equal((await idsIn(box, from)).sort(), [top.id, thread.id].sort());

    const moved = await box.json(['move', '--project', '~/app', '~/renamed app']);
    assert.equal([moved.codex_threads, moved.memory.left], [[thread.id], [memory]]);
    assert.equal(
      [top, below, beside].map(({ id }) => foldersOf(box, id)),
      [[to], [join(to, 'src')], [`${from}2`]],
    );
    assert.equal(fs.statSync(box.transcript(top.id)).mtime, mtime);
    assert.is((await box.json(['queue', '--all'])).find(({ id }) => id === top.id).cwd, to);
    const manifest = join(box.home, '.local/share/forkmux/archive', top.id, 'copy.json');
    await until(() => JSON.parse(fs.readFileSync(manifest, 'utf8')).cwd === to);
    const [hit] = await box.json(['detect', 'kumquats', '--project', to]);
    assert.equal([hit.id, hit.cwd], [top.id, to]);
    assert.is((await box.exec('git', ['status'], { cwd: fork.cwd })).exitCode, 0);
    box.write(join(to, 'src/a.txt'), 'two');
    const again = await box.json([
      'branch-from-snapshot',
      'early',
      'again',
      '--worktree',
      '--from',
      top.id,
    ]);
    assert.is(fs.readFileSync(join(again.cwd, 'src/a.txt'), 'utf8'), 'one');

    await box.json(['move', '--project', from, to, '--with-memory']);
    assert.ok(fs.existsSync(join(dirname(box.transcript(top.id)), 'memory/MEMORY.md')));
  }),
);

test(
  'a fork still starts at the same record of its parent, and reaches its stored results',
  inSandbox(async (box) => {
    const { id, output } = held(box);
    const copy = await box.json(['copy', folder(box, 'copy'), '--from', id, '--at', '1']);
    assert.not.match(fs.readFileSync(box.transcript(copy.id), 'utf8'), 'second prompt');
    for (const name of ['a much longer name', 'b', 'project', 'b']) {
      await box.json(['move', `~/${name}`, '--create', '--from', id]);
      const { point } = JSON.parse(fs.readFileSync(join(box.claudeHome, 'forks.json'))).sessions[
        copy.id
      ];
      const shared = fs.readFileSync(box.transcript(id)).toString('utf8', 0, point.bytes);
      assert.match(shared, /the first answer.*\}\n$/);
      assert.is(fs.readFileSync(output, 'utf8'), 'all of the output');
      assert.is(filesOf(box, id).length, 3);
    }
  }),
);

test(
  'logs are kept where the old place is only a link to the new one',
  inSandbox(async (box) => {
    const { id, path } = held(box);
    const move = ['move', folder(box, 'other'), '--from', id];
    await box.json(move);
    const contents = () => filesOf(box, id).map((file) => fs.readFileSync(file, 'utf8'));
    const before = contents();
    const text = fs.readFileSync(box.transcript(id), 'utf8');
    fs.rmSync(box.transcript(id));
    box.write(path, text.replaceAll(move[1], box.project));
    await box.json(move);
    assert.equal(contents(), before);
  }),
);

test(
  'a conversation that only the archive has is copied with its logs',
  inSandbox(async (box) => {
    const { id, path } = held(box);
    await box.json(['detect', 'first']);
    fs.rmSync(dirname(path), { recursive: true });
    const to = folder(box, 'other');
    assert.is(await refusal(box, 'move', to, '--from', id), 'no_history');
    const copy = await box.json(['copy', to, '--from', id]);
    assert.equal(foldersOf(box, copy.id), [to]);
    const [, output] = fs.readFileSync(box.transcript(copy.id), 'utf8').match(/saved to: (.*?)\\n/);
    assert.is(fs.readFileSync(output, 'utf8'), 'all of the output');
    assert.equal(
      filesOf(box, copy.id)
        .map((file) => basename(file))
        .sort(),
      [`${copy.id}.jsonl`, 'agent-a1.jsonl', 'b1.txt'].sort(),
    );
  }),
);

test(
  'what is refused, or only tried, changes nothing',
  inSandbox(async (box) => {
    const { id, path } = held(box);
    const thread = codexLog({ home: box.home, cwd: box.project }).save();
    box.write('project/CLAUDE.md', 'ours');
    const everything = () =>
      fs.readdirSync(box.home, { recursive: true }).filter((name) => !name.startsWith('.local'));
    const before = everything();
    for (const command of ['copy', 'move']) {
      const tried = (...args) => refusal(box, command, '--from', id, ...args);
      assert.is(await tried('~/new'), 'no_folder');
      assert.is(await tried('CLAUDE.md', '--create'), 'not_a_folder');
      assert.is(await tried('CLAUDE.md/below', '--create'), 'not_a_folder');
      assert.is(await tried(' '), 'usage');
      assert.is(await tried('~/new', '--create', '--with-memory', '--dry-run'), undefined);
      assert.is(await refusal(box, command, '~/new', '--create', '--from', 'nobody'), 'unknown_id');
    }
    assert.is(await refusal(box, 'move', '~', '--from', thread.id), 'unsupported');
    assert.is(await refusal(box, 'move', '--project', '~/nowhere', '.'), 'no_conversation');
    assert.is(await refusal(box, 'move', '--project', '.', '../project'), 'same_folder');
    assert.match((await box.run(['move', '.', '--from', id])).stdout, 'already in ~/project');
    assert.equal(everything(), before);

    const twin = box.write(path.replace('-project/', '-other/'), 'not ours');
    assert.is(await refusal(box, 'move', '--project', '.', folder(box, 'other')), 'already_there');
    assert.is(fs.readFileSync(twin, 'utf8'), 'not ours');
    assert.ok(fs.existsSync(path));
  }),
);

test(
  'at a terminal it offers to make the folder, and no memory file is overwritten',
  inSandbox(async (box) => {
    const { id } = held(box);
    box.write('project/CLAUDE.md', 'ours');
    box.write('project/.claude/rules/style.md', 'a rule');
    const shell = await box.open();
    await shell.type(`forkmux move ../new --from ${id}`);
    await shell.shows(/There is no folder ~\/new. Create it\?/);
    await shell.keys('y');
    await shell.shows(/stayed behind.*~\/project\/CLAUDE.md, ~\/project\/.claude\/rules\/style.md/);
    assert.equal(await idsIn(box, '~/new'), [id]);

    const theirs = box.write('new/CLAUDE.md', 'theirs');
    const { memory } = await box.json(['copy', '~/new', '--with-memory', '--from', held(box).id]);
    assert.equal(memory.differing, [join(box.project, 'CLAUDE.md')]);
    assert.is(fs.readFileSync(theirs, 'utf8'), 'theirs');
    assert.is(fs.readFileSync(join(box.home, 'new/.claude/rules/style.md'), 'utf8'), 'a rule');
  }),
);

test(
  'sessions lists both agents, newest first, with time, size and first prompt',
  inSandbox(async (box) => {
    const old = held(box, box.project, 'an old \x1b[31mprompt\nof two lines');
    const hours = (count) => new Date(Date.now() - count * 3_600_000);
    fs.utimesSync(old.path, hours(3), hours(3));
    const log = codexLog({ home: box.home, cwd: box.project });
    log.turn('a thread');
    const thread = log.save();
    held(box, folder(box, 'project/src'));
    fs.mkdirSync(join(dirname(old.path), 'no-file.jsonl'));

    const { stdout, stderr } = await box.run(['sessions']);
    const [first, second, ...rest] = stdout.split('\n');
    assert.match(first, new RegExp(`^${thread.id.slice(0, 13)} .* a thread \\(codex\\)$`));
    assert.match(
      second,
      new RegExp(`^${old.id.slice(0, 8)} +3 ?h ago +[\\d.]+ [kK]B +an old [^\x1b]*prompt$`),
    );
    assert.equal(rest, []);
    assert.match(stderr, /Cannot read .*no-file.jsonl/);
    assert.is(await refusal(box, 'sessions', '~/nowhere'), 'no_folder');
  }),
);

test(
  'the note of an unfinished move is read in format 1, and refused in a newer one',
  inSandbox(async (box) => {
    const projects = join(box.claudeHome, 'projects');
    const note = fs
      .readFileSync(join(root, 'test/fixtures/formats/moves-v1.json'), 'utf8')
      .replaceAll('PROJECTS', projects);
    const { id } = JSON.parse(note).moves[0].to;
    const left = box.write(join(projects, '-work-old', id, 'subagents/agent-a1.jsonl'), '');
    const move = ['move', folder(box, 'other'), '--from', held(box).id];

    const newer = note.replace('"version": 1', '"version": 2');
    const path = box.write('.local/share/forkmux/moves.json', newer);
    assert.is(await refusal(box, ...move), 'newer_format');
    assert.is(fs.readFileSync(path, 'utf8'), newer);
    box.write(path, note);
    await box.json(move);
    assert.not(fs.existsSync(left));
  }),
);

test(
  'two project folders that are one on disk do not pass for two copies',
  inSandbox(async (box) => {
    const [from, to] = ['old', 'new'].map((name) => folder(box, name));
    const { id, path, output } = held(box, from);
    fs.symlinkSync(dirname(path), dirname(path).replace(/old$/, 'new'));
    await box.json(['move', to, '--from', id]);
    assert.equal([...new Set(recordsOf(path).map(({ cwd }) => cwd))], [to]);
    assert.is(fs.readFileSync(output, 'utf8'), 'all of the output');
  }),
);

test(
  "a copy of a copy, back in the first folder, leaves the original's older subagent logs alone",
  inSandbox(async (box) => {
    const { id, path, log } = held(box);
    const text = jsonl([{ ...log.records[0], isSidechain: true }]);
    const beside = box.write(join(dirname(path), 'agent-old.jsonl'), text);
    const copy = await box.json(['copy', folder(box, 'other'), '--from', id, '--no-open']);
    await box.json(['copy', box.project, '--from', copy.id, '--no-open']);
    assert.is(fs.readFileSync(beside, 'utf8'), text);
  }),
);

test.run();
