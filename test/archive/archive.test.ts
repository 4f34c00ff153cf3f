import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  dataFile,
  filesUnder,
  forked,
  found,
  hits,
  indexFile,
  logIn,
  refusal,
  rolloutIn,
  said,
} from '../search/support.ts';
import { inSandbox } from '../support/sandbox.ts';

const indexAll = (box) => box.json(['index', '--all', '--keyword']);
const packed = (box, id, name = `${id}.jsonl`) => dataFile(box, 'archive', id, `${name}.gz`);
const unpacked = (...args) => gunzipSync(fs.readFileSync(packed(...args))).toString();
const archived = (box) => fs.readdirSync(dataFile(box, 'archive')).sort();
const configure = (box, archive) => box.write('.config/forkmux/config.json', { archive });

test(
  'a copy is complete and private, and follows its transcript as it grows',
  inSandbox(async (box) => {
    const { id, path, log } = said(box, 'first');
    box.write(join(dirname(path), id, 'tool-results/long.txt'), 'a long output');
    for (const prompt of ['second', 'third']) {
      await indexAll(box);
      log.turn(prompt);
      log.save();
    }
    const { archive, changed } = await indexAll(box);
    assert.is(unpacked(box, id), fs.readFileSync(path, 'utf8'));
    assert.is(unpacked(box, id, `${id}/tool-results/long.txt`), 'a long output');
    assert.equal([changed, archive.conversations, (await indexAll(box)).changed], [1, 1, 0]);
    for (const file of [...filesUnder(dataFile(box)), ...filesUnder(dirname(indexFile(box)))]) {
      assert.is(fs.statSync(file).mode & 0o777, 0o600, file);
      assert.is(fs.statSync(dirname(file)).mode & 0o777, 0o700, file);
    }
  }),
);

test(
  "a Codex fork's copy holds the history that it inherits, and survives a new index",
  inSandbox(async (box) => {
    const parent = rolloutIn(box);
    parent.turn('Plant the rhubarb');
    const { id: thread_id, path } = parent.save();
    const history_base = { thread_id, end_byte_offset: fs.statSync(path).size };
    const fork = rolloutIn(box, { meta: { forked_from_id: thread_id, history_base } });
    fork.turn('Water it');
    const { id } = fork.save();
    await indexAll(box);
    await box.json(['forget', thread_id]);
    for (const folder of ['.codex', '.cache'])
      fs.rmSync(join(box.home, folder), { recursive: true });

    const [hit] = await hits(box, 'rhubarb');
    assert.equal([hit.id, hit.provider, hit.source, hit.turns], [id, 'codex', 'archive', 2]);
  }),
);

test(
  'a transcript that is emptied or cut short does not take its copy with it',
  inSandbox(async (box) => {
    const { id, path, log } = said(box, ['the start is precious', 'and so on']);
    const whole = fs.readFileSync(path, 'utf8');
    await indexAll(box);
    log.save('');
    assert.equal(await found(box, 'precious'), [id]);
    const plan = await box.run(['to', id, '--at', '2', '--dry-run']);
    assert.is(plan.exitCode, 0, plan.stderr);

    log.records.length = 0;
    log.turn('written on');
    log.save();
    await indexAll(box);
    assert.is(unpacked(box, id, `longer-${id}.jsonl`), whole);
    assert.match(unpacked(box, id), 'written on');
  }),
);

test(
  'the settings turn it off, leave out projects, and cap it from the oldest on',
  inSandbox(async (box) => {
    const [old, recent] = ['2026-01-01', '2026-02-01'].map((day) => {
      const log = logIn(box);
      log.user(`noise ${randomBytes(600_000).toString('base64')}`, {
        timestamp: `${day}T00:00:00Z`,
      });
      return log.save();
    });
    const secret = said(box, 'client work', { cwd: join(box.home, 'clients/acme') });
    configure(box, { enabled: false });
    assert.is((await indexAll(box)).archive.conversations, 0);

    configure(box, {});
    await indexAll(box);
    assert.equal(archived(box), [old.id, recent.id, secret.id].sort());

    configure(box, { exclude: ['~/clients'], maxMegabytes: 1 });
    const { archive } = await indexAll(box);
    assert.equal(archived(box), [recent.id]);
    assert.ok(archive.bytes > 500_000 && archive.bytes <= 1e6);
    assert.is((await indexAll(box)).changed, 0);
    assert.equal(await found(box, 'client'), [secret.id]);

    for (const { path } of [old, recent, secret]) fs.rmSync(path);
    assert.equal(
      (await box.json(['list'])).map(({ id }) => id),
      [recent.id],
    );
  }),
);

test(
  'a damaged copy is made again while its transcript lasts, and named once that has gone',
  inSandbox(async (box) => {
    const { id, path } = said(box, 'keep the medlar');
    const manifest = dataFile(box, 'archive', id, 'copy.json');
    await indexAll(box);
    const damages = [
      () => fs.truncateSync(packed(box, id), 40),
      () => fs.writeFileSync(packed(box, id), randomBytes(fs.statSync(packed(box, id)).size)),
      () => fs.truncateSync(manifest, 40),
      () => fs.writeFileSync(manifest, '{"version": 1}'),
      () => fs.rmSync(dataFile(box), { recursive: true }),
    ];
    for (const damage of damages) {
      damage();
      assert.equal((await indexAll(box)).problems, []);
      assert.is(unpacked(box, id), fs.readFileSync(path, 'utf8'));
    }

    const sound = said(box, 'keep the sloe').id;
    fs.rmSync(path);
    for (const [at, damage] of [damages[0], damages[2]].entries()) {
      damage();
      const cause = at ? /copy\.json is damaged/ : /jsonl\.gz is damaged.*forkmux forget/;
      assert.match((await box.json(['status'])).problems[0], cause);
      assert.match((await refusal(box, ['to', id])).message, cause);
      assert.equal(await found(box, 'sloe'), [sound]);
    }
    await box.json(['forget', id]);
    assert.equal((await box.json(['status'])).problems, []);
  }),
);

test(
  'forget leaves no trace in our files, and the conversation never comes back',
  inSandbox(async (box) => {
    const kept = said(box, 'plain talk');
    const { id, path, log } = forked(box, kept, ['the password is zanzibar']);
    await box.json(['index', '--from', id, '--summary', 'zanzibar trip', '--keyword']);
    assert.equal(await found(box, 'zanzibar'), [id]);

    assert.equal(await box.json(['forget', id.slice(0, 8)]), {
      id,
      original: path,
      forks: [kept.id],
    });
    for (const file of [...filesUnder(dataFile(box)), ...filesUnder(join(box.home, '.cache'))])
      assert.not.match(fs.readFileSync(file, 'latin1'), 'anzibar', file);
    assert.equal(archived(box), [kept.id]);
    assert.equal(await found(box, 'plain talk'), [kept.id]);

    log.turn('zanzibar again');
    log.save();
    fs.rmSync(join(box.home, '.cache'), { recursive: true });
    assert.equal(await found(box, 'zanzibar'), []);
    assert.equal(archived(box), [kept.id]);
    assert.is((await refusal(box, ['export', id])).code, 'unknown_id');
  }),
);

test(
  'export writes through a named pipe, and leaves it one',
  inSandbox(async (box) => {
    const { id } = said(box, 'Prune the vines');
    const pipe = join(box.home, 'pipe');
    await box.exec('mkfifo', [pipe], { reject: true });
    const [{ stdout }] = await Promise.all([
      box.exec('cat', [pipe], { timeout: 60_000 }),
      box.json(['export', id, '-o', pipe]),
    ]);
    assert.is(JSON.parse(stdout).id, id);
    assert.ok(fs.statSync(pipe).isFIFO());
  }),
);

test.run();
