import type { Provider } from '../../conversation/model.ts';
import { folderTest } from '../../system/paths.ts';
import { familyFinder } from '../store/chunk-ids.ts';
import type { Index } from '../store/database.ts';

export interface Filter {
  /** A folder, which takes in those under it, or a project's name. */
  project?: string;
  agent?: Provider;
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
  cwd: string | null;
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
  if (filter.project || filter.agent || filter.since) {
    const rows = index.json<(Facts & { family: number })[]>(
      `SELECT json_group_array(json_object('family', family, 'provider', provider, 'cwd', cwd,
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
  cwd: from,
}: Filter): (conversation: Facts) => boolean {
  const isUnder = project ? folderTest(project, from) : () => true;
  const name = project && !project.includes('/') ? `/${project.toLowerCase()}/` : undefined;
  return ({ provider, cwd, updated_at }) =>
    (!agent || provider === agent) &&
    (!since || Date.parse(updated_at) >= since) &&
    (isUnder(cwd) || (name !== undefined && `${cwd}/`.toLowerCase().includes(name)));
}
