import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { saveFile } from '../system/files.ts';
import { type Lock, withLock } from '../system/lock.ts';
import { warn } from '../system/output.ts';
import { claudeHome } from '../system/paths.ts';
import { isDamagedStore, Store } from '../system/store.ts';
import { plural } from '../system/text.ts';
import { type StoredTree, toStoredTree, toTreeFile, TREE_FORMAT, type TreeFile } from './format.ts';
import type { Tree } from './tree.ts';

export const treePath = (): string => join(claudeHome(), 'forks.json');

const treeStore = (): Store<StoredTree> => new Store(treePath(), TREE_FORMAT);

/** A corrupt file reads as empty. */
export function readTree(): TreeFile & { corrupt: boolean } {
  try {
    return { ...toTreeFile(treeStore().read()), corrupt: false };
  } catch (error) {
    if (!isDamagedStore(error)) throw error;
    return { ...toTreeFile({}), corrupt: true };
  }
}

/** The one way to change forks.json. If `change` throws, none of it is written. */
export function changeTree<T>(change: (tree: Tree, lock: Lock) => Promise<T> | T): Promise<T> {
  return withLock(treePath(), async (lock) => {
    const read = readTree();
    const file = read.corrupt ? await repairTree() : read;
    const result = await change(file.tree, lock);
    lock.assertHeld();
    treeStore().save(toStoredTree(file));
    return result;
  });
}

/** Unlike other stores it is mended unasked, since the open panes hold what it may have lost. */
async function repairTree(): Promise<TreeFile> {
  const { salvage } = await import('../system/salvage.ts');
  const { content, place } = salvage(treeStore());
  const file = toTreeFile(content!);
  const aside = `${treePath()}.corrupt-${Date.now()}`;
  saveFile(aside, readFileSync(treePath()));
  treeStore().save(toStoredTree(file));
  warn(
    `${place} was corrupt. The file is kept as ${aside}, and the tree is rebuilt from the open panes and ${plural(file.tree.size, 'readable node')}.`,
  );
  return file;
}
