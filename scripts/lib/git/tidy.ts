import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, parseJson, readText, sizeOf, unlessMissing } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { checkpointedConversations, readCheckpoints } from './checkpoints.ts';
import { readLedger, storedIn } from './ledger.ts';
import { repositoryKey } from './repository.ts';
import { readRewinds } from './rewinds.ts';
import { git } from './run.ts';
import type { FolderState } from './shadow/capture.ts';
import type { StoredFiles } from './shadow/files.ts';
import { shadowAt, withShadow } from './shadow/shadow.ts';
import { readSnapshots } from './snapshots.ts';
import { withWriterOf } from './write/writer.ts';

/** The pack of what snapshots, worktrees and rewinds need, which no limit on checkpoints touches. */
const KEPT = 'kept';
/** A command that only reads takes no lock, and may be using files that nothing names yet. */
const RECENT_MS = 600_000;
const MOST_LOOSE = { objects: 1000, bytes: 5_000_000 };

export const shadowKeys = (): string[] =>
  namesIn(dataPath('shadows')).filter((name) => /^[\da-f]+$/.test(name));

export interface ShadowUse {
  bytes: number;
  /** Of those, what was last seen to be needed by more than checkpoints. */
  kept: number;
  packs: number;
  /** It has enough new objects to be worth packing. */
  needsPacking: boolean;
}

export function useOf(key: string): ShadowUse {
  const folder = dataPath('shadows', key);
  const use = { bytes: 0, kept: 0, packs: 0 };
  const loose = { objects: 0, bytes: 0 };
  const entries = unlessMissing(() =>
    readdirSync(folder, { recursive: true, withFileTypes: true }),
  );
  for (const { name, parentPath } of entries?.filter((entry) => entry.isFile()) ?? []) {
    const bytes = sizeOf(`${parentPath}/${name}`);
    use.bytes += bytes;
    if (name.startsWith(`${KEPT}-`)) use.kept += bytes;
    if (name.endsWith('.pack')) use.packs++;
    if (!/\/objects\/[\da-f]{2}$/.test(parentPath)) continue;
    loose.objects++;
    loose.bytes += bytes;
  }
  return {
    ...use,
    needsPacking: loose.objects > MOST_LOOSE.objects || loose.bytes > MOST_LOOSE.bytes,
  };
}

/** Packs a shadow's new objects. Only then are they stored as differences. */
export async function packLoose(key: string): Promise<void> {
  const folder = dataPath('shadows', key);
  await withShadow(folder, async () => {
    const loose = looseIn(folder);
    if (loose.length === 0) return;
    const input = loose.map((path) => `${path.split('/').slice(-2).join('')}\n`).join('');
    await git(
      shadowAt(folder),
      ['pack-objects', '--quiet', '--delta-base-offset', 'objects/pack/pack'],
      { input },
    );
    for (const path of loose) rmSync(path, { force: true });
  });
}

/** Removes from a shadow all that no record names. Unless `thorough`, the newest objects stay. */
export function tidyShadow(key: string, { thorough = false } = {}): Promise<void> {
  const folder = dataPath('shadows', key);
  return withWriterOf(key, () =>
    withShadow(folder, async () => {
      const { kept, checkpoints, roots } = namedIn(key);
      const isRecent = (path: string): boolean =>
        !thorough && Date.now() - statSync(path).mtimeMs < RECENT_MS;
      const states = keepStates(folder, (root, path) => roots.has(root) || isRecent(path));
      const all = [...kept, ...checkpoints, ...states];
      if (all.length === 0) return rmSync(folder, { recursive: true, force: true });

      const packs = join(folder, 'objects/pack');
      const old = [
        ...namesIn(packs)
          .map((name) => join(packs, name))
          .sort(),
        ...looseIn(folder).filter((path) => !isRecent(path)),
      ];
      const fresh = await repack(folder, kept, [...checkpoints, ...states]);
      const notes = new Set(all.map((files) => files.notes));
      const unnamed = namesIn(join(folder, 'notes'))
        .filter((name) => !notes.has(name))
        .map((name) => join(folder, 'notes', name))
        .filter((path) => !isRecent(path));
      for (const path of [...old, ...unnamed])
        if (!fresh.some((pack) => path.includes(pack))) rmSync(path, { force: true });
    }),
  );
}

type Named = Pick<StoredFiles, 'tree' | 'notes'>;

function namedIn(key: string): { kept: Named[]; checkpoints: Named[]; roots: Set<string> } {
  const keys = new Map<string, string>();
  const isHere = ({ common }: { common: string }): boolean =>
    (keys.get(common) ?? keys.set(common, repositoryKey(common)).get(common)) === key;
  const { versions, worktrees } = readLedger();
  const kept = [
    ...versions.flatMap((version) => storedIn(version) ?? []),
    ...readSnapshots().flatMap(({ files }) => files ?? []),
    ...readRewinds().flatMap(({ before, after }) => [before, after]),
  ].filter((files) => files.notes && isHere(files));
  const checkpoints = checkpointedConversations().flatMap(readCheckpoints).filter(isHere);
  const roots = new Set([
    ...checkpoints.map(({ root }) => root).filter((root) => existsSync(root)),
    ...worktrees.filter(isHere).flatMap(({ path, origin }) => [path, origin]),
  ]);
  return { kept, checkpoints, roots };
}

/** An index trusts that the shadow has what it lists, so it goes unless its tree is kept. */
function keepStates(folder: string, isWanted: (root: string, path: string) => boolean): Named[] {
  const names = namesIn(join(folder, 'folders'));
  const states = new Map<string, Named>();
  for (const name of names.filter((each) => each.endsWith('.json'))) {
    const path = join(folder, 'folders', name);
    const { root, tree, notes } = parseJson<FolderState>(readText(path)) ?? {};
    if (tree && isWanted(root!, path)) states.set(name.slice(0, -5), { tree, notes });
  }
  // Sorted so that a state goes before its index.
  for (const name of names.sort().reverse()) {
    if (!states.has(name.replace(/\.(json|index)$/, '')))
      rmSync(join(folder, 'folders', name), { force: true });
  }
  return [...states.values()];
}

/** Gives the names of the new packs. */
async function repack(folder: string, kept: Named[], others: Named[]): Promise<string[]> {
  const shadow = shadowAt(folder);
  const present = async (named: Named[]): Promise<string[]> => {
    const input = [...new Set(named.map(({ tree }) => `${tree}\n`))].join('');
    return (
      (await git(shadow, ['cat-file', '--batch-check'], { input })).match(/^\w+(?= tree)/gm) ?? []
    );
  };
  const pack = async (name: string, lines: string[]): Promise<string[]> => {
    const args = ['pack-objects', '--quiet', '--revs', '--non-empty', '--delta-base-offset'];
    const id = await git(shadow, [...args, `objects/pack/${name}`], {
      input: `${lines.join('\n')}\n`,
    });
    return id ? [`/${name}-${id}.`] : [];
  };
  const [first, second] = [await present(kept), await present(others)];
  return [
    ...(await pack(KEPT, first)),
    ...(await pack('pack', [...second, ...first.map((tree) => `^${tree}`)])),
  ];
}

const looseIn = (folder: string): string[] =>
  namesIn(join(folder, 'objects'))
    .filter((name) => name.length === 2)
    .flatMap((name) =>
      namesIn(join(folder, 'objects', name)).map((rest) => join(folder, 'objects', name, rest)),
    )
    .filter((path) => /\/[\da-f]{38,}$/.test(path));
