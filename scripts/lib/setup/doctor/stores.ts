import { relative } from 'node:path';
import { type Checks, failure, type Verdict, warning } from '../../agents/setup.ts';
import { manifestPath, manifestStore } from '../../archive/manifest.ts';
import { notesStore } from '../../archive/notes.ts';
import { readSession } from '../../archive/smart-fork/session.ts';
import { explorationStore } from '../../explore/trials.ts';
import { checkpointedConversations, checkpointStore } from '../../git/checkpoints.ts';
import { worktreeStore } from '../../git/ledger.ts';
import { mergeStore } from '../../git/merges.ts';
import { rewindStore } from '../../git/rewinds.ts';
import { snapshotStore } from '../../git/snapshots.ts';
import { moveStore } from '../../move/relocate.ts';
import { messageOf } from '../../system/errors.ts';
import { namesIn } from '../../system/files.ts';
import { dataPath, shortPath } from '../../system/paths.ts';
import { salvage } from '../../system/salvage.ts';
import { isDamagedStore, Store } from '../../system/store.ts';
import { plural, shellLine } from '../../system/text.ts';

/** A line for each stored file that cannot be read, and none for the others. */
export function storeChecks(): Checks {
  const lists = [
    snapshotStore(),
    worktreeStore(),
    mergeStore(),
    rewindStore(),
    ...checkpointedConversations().map(checkpointStore),
    explorationStore(),
    moveStore(),
    notesStore(),
  ] as Store<object>[];
  const files = [
    ...lists.map((store) => [store.path, () => checkStore(store)] as const),
    ...namesIn(dataPath('archive')).map((id) => [manifestPath(id), () => checkCopy(id)] as const),
    ...namesIn(dataPath('imported'))
      .map((name) => dataPath('imported', name))
      .map((path) => [path, () => checkImported(path)] as const),
  ];
  return Object.fromEntries(
    files.flatMap(([path, check]) => {
      const verdict = verdictOf(check);
      return verdict ? [[relative(dataPath(), path), () => verdict]] : [];
    }),
  );
}

function verdictOf(check: () => Verdict | undefined): Verdict | undefined {
  try {
    return check();
  } catch (error) {
    return { status: 'failed', detail: messageOf(error) };
  }
}

/** Saves what can be read beside a damaged file. Whether to do without the rest is the user's choice. */
function checkStore(store: Store<object>): Verdict | undefined {
  if (!isDamaged(store)) return undefined;
  const { content, records, place } = salvage(store);
  const readable = new Store(`${store.path}.readable`, store.format);
  readable.save(content!);
  const aside = `${store.path}.damaged-${Date.now()}`;
  return failure(
    `${place} is damaged, and ${plural(records, 'record')} can still be read`,
    `Restore it from a backup, or keep what can be read: ${shellLine(['mv', store.path, aside])} && ${shellLine(['mv', readable.path, store.path])}`,
  );
}

function checkCopy(id: string): Verdict | undefined {
  if (!isDamaged(manifestStore(id))) return undefined;
  return warning(
    `${shortPath(manifestPath(id))} is damaged`,
    'forkmux index --all writes it again if the agent still has the conversation. If not, the .gz files beside it hold the transcript.',
  );
}

function checkImported(path: string): Verdict | undefined {
  try {
    if (path.endsWith('.json')) readSession(path);
    return undefined;
  } catch (error) {
    return warning(
      messageOf(error),
      'Or remove it, and add the original again with forkmux index --conversation FILE.',
    );
  }
}

function isDamaged(store: { find(): unknown }): boolean {
  try {
    store.find();
    return false;
  } catch (error) {
    if (isDamagedStore(error)) return true;
    throw error;
  }
}
