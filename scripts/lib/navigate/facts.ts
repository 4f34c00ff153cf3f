import { startWorker } from '../system/workers.ts';
import { factReader, type Facts, isOutOfDate } from '../tree/facts.ts';
import type { NodeView } from '../tree/node.ts';
import type { Tree } from '../tree/tree.ts';

const MOST_WAIT_MS = 2000;

/** What a listing shows of a fork's work. Each key is absent where it is not known. */
export interface WorkView extends Partial<Pick<Facts['work'], 'changes' | 'merged' | 'behind'>> {
  task?: string;
  /** `stale`: the files have changed since it ran. */
  check?: { state: Facts['check']['state']; stale: boolean };
  /** The other open forks that have unmerged work in the same files. */
  overlaps?: { name: string; paths: string[] }[];
}

let refreshing: Promise<unknown> | undefined;

/** Adds that to each fork. After a commit or a merge a worker works it out again, for which this can `wait`. */
export async function addWork(
  tree: Tree,
  views: (NodeView & WorkView)[],
  { wait = true } = {},
): Promise<void> {
  const forks = views.filter(({ parent, id }) => tree.has(id) && (parent || tree.get(id)!.tag));
  const readAll = (read = factReader()): Partial<Facts>[] =>
    forks.map(({ id }) => read(tree.get(id)!));
  let facts = readAll();
  const stale = forks.filter((_, at) => facts[at]!.work && isOutOfDate(facts[at]!.work));
  if (stale.length > 0) {
    refreshing ??= refresh(
      stale.toSorted((a, b) => Number(a.closed) - Number(b.closed)).map(({ id }) => id),
    );
    if (wait) facts = await refreshing.then(() => readAll());
  }

  const editors = new Map<string, number[]>();
  facts.forEach(({ task, work, check }, at) => {
    const view = forks[at]!;
    if (task) view.task = task;
    if (check)
      view.check = {
        state: check.state,
        stale: Boolean(work?.tree && check.tree && work.tree !== check.tree),
      };
    if (!work) return;
    Object.assign(view, {
      changes: work.changes,
      merged: work.merged,
      behind: work.behind,
      overlaps: [],
    });
    for (const path of view.closed ? [] : work.unmerged) {
      const others = editors.get(`${work.common}\0${path}`) ?? [];
      for (const other of others) {
        noteOverlap(view, forks[other]!.name, path);
        noteOverlap(forks[other]!, view.name, path);
      }
      editors.set(`${work.common}\0${path}`, [...others, at]);
    }
  });
}

function noteOverlap({ overlaps }: WorkView, name: string, path: string): void {
  const known = overlaps!.find((overlap) => overlap.name === name);
  if (known) known.paths.push(path);
  else overlaps!.push({ name, paths: [path] });
}

function refresh(ids: string[]): Promise<unknown> {
  const worker = startWorker('facts', ids);
  return new Promise((done) => {
    const timer = setTimeout(done, MOST_WAIT_MS);
    const end = (): void => {
      refreshing = undefined;
      done(clearTimeout(timer));
    };
    worker.on('exit', end).on('error', end);
  });
}
