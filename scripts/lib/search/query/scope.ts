import type { Provider } from '../../conversation/model.ts';
import { checkoutFinder, inProject } from '../../git/project.ts';
import { realPath } from '../../system/files.ts';
import { folderTest, userPath } from '../../system/paths.ts';
import { familyFinder } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';

export interface Filter {
  /** A folder, which takes in those under it and the same in other worktrees, or a project's name. */
  project?: string;
  agent?: Provider;
  /** Only the conversations with these keys. */
  only?: Pick<Set<number>, 'has'>;
  /** Milliseconds since 1970. */
  since?: number;
  /** The caller's folder. Its project is favoured, and a relative `project` starts from it. */
  cwd?: string;
}

/** The part of the index that a query looks in, and what scoring must know of the whole. */
export interface Scope {
  /** The number of chunks in each family that may be a hit. */
  sizes: Map<number, number>;
  /** The part of all families that those are. */
  share: number;
  /** The family whose own words are the query. */
  quoted?: number;
  families: number;
  chunks: number;
  familyOf(chunk: number): number;
  admits(conversation: Facts): boolean;
}

interface Facts {
  provider: Provider;
  key: number;
  cwd: string | null;
  place: string | null;
  updated_at: string;
}

/** `unrelatedTo` leaves out that conversation's family. */
export function scopeOf(index: Index, filter: Filter, unrelatedTo?: string): Scope {
  const sizes = new Map(
    index.json<[number, number][]>(
      'SELECT json_group_array(json_array(family, family_size)) FROM conversations WHERE family_size > 0',
    ),
  );
  const families = sizes.size;
  let chunks = 0;
  for (const size of sizes.values()) chunks += size;

  const admits = admitter(filter);
  if (filter.only || filter.project || filter.agent || filter.since) {
    const rows = index.json<(Facts & { family: number })[]>(
      `SELECT json_group_array(json_object('family', family, 'provider', provider, 'cwd', cwd,
         'key', key, 'place', place,
         'updated_at', updated_at)) FROM conversations WHERE family_size > 0`,
    );
    const admitted = new Set(rows.filter(admits).map(({ family }) => family));
    for (const family of sizes.keys()) if (!admitted.has(family)) sizes.delete(family);
  }
  const quoted = unrelatedTo
    ? index.value<number>('SELECT family FROM conversations WHERE id = ?', unrelatedTo)
    : undefined;
  if (quoted) sizes.delete(quoted);
  return {
    quoted,
    sizes,
    share: (sizes.size || 1) / (families || 1),
    families,
    chunks,
    familyOf: familyFinder(index),
    admits,
  };
}

export function admitter({
  project,
  agent,
  since,
  only,
  cwd: from,
}: Filter): (conversation: Facts) => boolean {
  const isIn = project ? projectFilter(project, from) : undefined;
  return ({ key, provider, cwd, place, updated_at }) =>
    (!agent || provider === agent) &&
    (!since || Date.parse(updated_at) >= since) &&
    (!only || only.has(key)) &&
    (!isIn || isIn(cwd) || isIn(place));
}

function projectFilter(typed: string, from?: string): (folder: string | null) => boolean {
  const path = realPath(userPath(typed, from));
  const name = typed.includes('/') ? undefined : `/${typed.toLowerCase()}/`;
  const isUnder = [folderTest(typed, from), folderTest(inProject(path, checkoutFinder()(path)))];
  return (folder) =>
    isUnder.some((test) => test(folder)) ||
    (name !== undefined && folder !== null && `${folder}/`.toLowerCase().includes(name));
}
