import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderAt, lines, repositoryAt } from '../support/repository.ts';
import { inSandbox } from '../support/sandbox.ts';
import { standIn } from '../support/stand-in.ts';

const seed = Number(process.env.FORKMUX_TEST_SEED ?? 4);
const numRuns = Number(process.env.FORKMUX_TEST_RUNS ?? 3);

const PATHS = ['tracked', 'src/app', 'new', 'binary'];
const REFUSALS =
  /^(conflict|not_(undoable|explored)|nothing_to_(merge|undo|land)|already_closed|no_folder|open_children)$/;

/** Each edit writes a mark that no other does. It must last until an edit takes it out. */
const marksIn = (...folders) => JSON.stringify(folders).match(/<mark \d+>/g) ?? [];

/** The user, with the real commands. Each step also checks what it promises of itself. */
function userIn(box) {
  const repo = repositoryAt(box.project, { tracked: lines(), 'src/app': lines(), binary: '\0' });
  const nodes = [{ id: standIn(box), folder: repo, merges: [] }];
  const [live, snapshots, log] = [new Set(), new Map(), []];
  const disk = () => nodes.map(({ folder }) => folder.files());
  const pick = (index) => nodes[index % nodes.length];
  const isThere = ({ folder }) => existsSync(folder.root);

  function assertHolds(files, marks, what) {
    const held = marksIn(files);
    const lost = marks.filter((mark) => live.has(mark) && !held.includes(mark));
    assert.equal(lost, [], `${what} lost ${lost}`);
  }

  /** Gives undefined for a refusal. No folder but `target` may change, and that only on success. */
  async function run(args, target) {
    const before = disk();
    const result = JSON.parse((await box.run([...args, '--json'])).stdout);
    log.push(`${args.join(' ')}: ${result.error?.code ?? 'done'}`);
    if (result.error) assert.match(result.error.code, REFUSALS, result.error.message);
    disk().forEach((files, at) => {
      const isRemoved = ['gc', 'pick'].includes(args[0]) && !isThere(nodes[at]);
      if (isRemoved || (nodes[at] === target && !result.error)) return;
      assert.equal(files, before[at], `${args[0]} changed the files of node ${at}`);
    });
    return result.error ? undefined : result;
  }

  async function fork(parent, files, ...args) {
    const name = `f${nodes.length}`;
    const { id, cwd } = await run(['that', name, '--worktree', '--from', parent.id, ...args]);
    nodes.push({ id, parent, folder: folderAt(cwd), merges: [] });
    assert.equal(nodes.at(-1).folder.files(), files, `${name} starts with other files`);
  }

  const filesOf = (node) => (isThere(node) ? node.folder.files() : node.last);

  async function merge(args, source, target) {
    const [ours, theirs] = [filesOf(target), filesOf(source)];
    const result = await run(args, target);
    if (!result || (['off', 'pick'].includes(args[0]) && !result.merged)) return;
    target.merges.push({ ours, after: target.folder.files() });
    assertHolds(target.folder.files(), marksIn(ours, theirs), 'merge');
  }

  const steps = {
    edit({ a, b, flag, line }) {
      if (!isThere(pick(a))) return;
      const { folder } = pick(a);
      const [path, mark] = [PATHS[b % PATHS.length], `<mark ${log.length}>`];
      const old = folder.read(path) ?? '';
      const rows = old.split('\n').toSpliced(line, Number(flag), mark);
      const content = flag && line === 0 ? null : path === 'binary' ? `\0${mark}` : rows.join('\n');
      for (const gone of marksIn(old)) if (!content?.includes(gone)) live.delete(gone);
      if (content) live.add(mark);
      folder.write({ [path]: content });
      if (line === 5) folder.commit();
      log.push(`edit ${path} of ${nodes.indexOf(pick(a))}: ${JSON.stringify(content)}`);
    },
    fork: ({ a }) => fork(pick(a), filesOf(pick(a))),
    async snapshot({ a }) {
      if (!isThere(pick(a))) return;
      const { name } = await run(['snapshot', '--from', pick(a).id]);
      snapshots.set(name, pick(a).folder.files());
    },
    async forkSnapshot({ b }) {
      const [name, files] = [...snapshots][b % snapshots.size] ?? [];
      if (name) await fork(nodes[0], files, '--at', name);
      if (name) nodes.at(-1).parent = undefined;
    },
    async merge({ a, b, flag, line }) {
      const [source, target] = [pick(a), line < 6 ? nodes[0] : pick(b)];
      const args = ['merge', source.id, '--from', target.id, ...(flag ? ['--conflicts'] : [])];
      if (source !== target) await merge(args, source, target);
    },
    async undo({ a, flag }) {
      const merged = nodes.filter(({ merges }) => merges.length > 0);
      const target = merged[a % merged.length] ?? nodes[0];
      const now = target.folder.files();
      const args = ['merge', '--undo', '--from', target.id, ...(flag ? ['--force'] : [])];
      const undone = await run(args, target);
      if (!undone) return;
      const { ours, after } = target.merges.pop();
      const since = marksIn(now).filter((mark) => !marksIn(after).includes(mark));
      if (!flag) return assertHolds(target.folder.files(), [...marksIn(ours), ...since], 'undo');
      const wrote = (path) => ours[path] !== after[path];
      for (const path of Object.keys({ ...ours, ...after, ...now }))
        assert.is(target.folder.files()[path], (wrote(path) ? ours : now)[path], `undo of ${path}`);
      snapshots.set(undone.snapshot, now);
    },
    async part({ a, b }) {
      const [node, path] = [pick(a), PATHS[b % PATHS.length]];
      if (!node.parent) return;
      const { folder, merges } = node.parent;
      const [ours, theirs] = [filesOf(node.parent), filesOf(node)];
      if (!(await run(['merge', node.id, path, '--from', node.parent.id], node.parent))) return;
      merges.push({ ours, after: folder.files() });
      assertHolds(folder.files(), marksIn(ours, theirs[path] ?? ''), 'a partial merge');
    },
    async sync({ a, flag }) {
      const node = pick(a);
      if (!node.parent) return;
      const before = marksIn(filesOf(node), filesOf(node.parent));
      if (await run(['sync', node.id, ...(flag ? ['--conflicts'] : [])], node))
        assertHolds(node.folder.files(), before, 'sync');
    },
    async land({ a, flag }) {
      const node = pick(a);
      if (node.parent)
        await merge(['land', node.id, ...(flag ? ['--squash'] : [])], node, node.parent);
    },
    async pick({ a }) {
      for (const node of nodes) node.last = filesOf(node);
      const node = nodes[1 + (a % 2)];
      await merge(['pick', node.id, '--force'], node, nodes[0]);
    },
    /** The fork's own git: a rebase that it finishes or aborts, and a stash around a merge. */
    async git({ a, flag }) {
      const node = pick(a);
      if (!node.parent || !isThere(node) || !isThere(node.parent)) return;
      const { folder, parent } = node;
      log.push(`git ${flag ? 'rebase' : 'stash'} in ${nodes.indexOf(node)}`);
      if (flag) {
        folder.commit();
        try {
          folder.git('rebase', parent.folder.git('rev-parse', 'HEAD'));
        } catch {
          assert.match((await box.run(['merge', node.id])).stderr, 'in the middle of a rebase');
          folder.git('rebase', '--abort');
        }
      } else if (folder.status().length > 0) {
        folder.git('stash', '-u');
        await merge(['merge', node.id, '--from', parent.id], node, parent);
        folder.git('stash', 'pop');
      }
    },
    async off({ a, flag }) {
      const node = pick(a);
      if (node === nodes[0]) return;
      const args = ['off', node.id, '--force'];
      await (flag && node.parent ? merge([...args, '--merge'], node, node.parent) : run(args));
    },
    async gc({ line }) {
      const before = disk();
      for (const node of nodes) node.last = filesOf(node);
      await run(['gc', ...(line < 3 ? ['--force'] : [])]);
      if (line >= 3) assertHolds(disk(), marksIn(before), 'gc');
    },
  };

  /** Whatever has left the disk comes back, from a removed worktree or from a snapshot. */
  async function recover() {
    repo.git('gc', '-q', '--prune=now');
    for (const node of nodes.filter((node) => !isThere(node))) await fork(node, node.last);
    for (const [name, files] of snapshots) await fork(nodes[0], files, '--at', name);
    assertHolds(disk(), [...live], 'the sequence');
  }

  async function explore() {
    box.write('.gitconfig', '[user]\nname = Sam\nemail = sam@example.invalid\n');
    for (const { id, cwd } of await run([
      'explore',
      'try',
      '-n',
      '2',
      '--mode',
      'session',
      '--from',
      nodes[0].id,
    ]))
      nodes.push({ id, parent: nodes[0], folder: folderAt(cwd), merges: [] });
  }

  return { steps, explore, recover, log };
}

const WEIGHTS = {
  edit: 20,
  part: 2,
  sync: 3,
  land: 3,
  pick: 1,
  git: 3,
  fork: 2,
  snapshot: 1,
  forkSnapshot: 1,
  merge: 6,
  undo: 2,
  off: 3,
  gc: 2,
};
const step = fc.record({
  kind: fc.oneof(
    ...Object.entries(WEIGHTS).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })),
  ),
  a: fc.nat(59),
  b: fc.nat(59),
  line: fc.nat(10),
  flag: fc.boolean(),
});

test("no sequence of edits, git and our commands loses a file's content", () =>
  fc.assert(
    fc.asyncProperty(fc.noBias(fc.array(step, { minLength: 55, maxLength: 55 })), (sequence) =>
      inSandbox(async (box) => {
        const { steps, explore, recover, log } = userIn(box);
        try {
          await explore();
          for (const next of sequence) await steps[next.kind](next);
          await recover();
        } catch (error) {
          throw new Error([error.message, ...log].join('\n'), { cause: error });
        }
      })(),
    ),
    { seed, numRuns, endOnFailure: true, includeErrorInReport: true },
  ));

test.run();
