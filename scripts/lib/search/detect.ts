import { loadConfig } from '../config/load.ts';
import { ForkmuxError, UsageError } from '../system/errors.ts';
import { catchUp, type CatchUpOptions } from './catch-up.ts';
import { hitsAt, turnsThatChanged } from './changed.ts';
import { type Hit, rank, type RankOptions } from './query/rank.ts';
import { type Filter, scopeOf } from './query/scope.ts';
import { termsOf } from './query/terms.ts';
import { withIndex } from './store/database.ts';
import { isUnchanged } from './store/unchanged.ts';
import type { Near } from './vectors/meaning.ts';
import { vectorState } from './vectors/state.ts';

export const LONGEST_QUERY = 10_000;

export interface DetectOptions extends Filter, RankOptions, CatchUpOptions {
  /** Leaves out this conversation and its family. */
  unrelatedTo?: string;
  /** Only the conversations that changed this file, or one in this folder. The query may then be empty. */
  file?: string;
}

export interface Detected {
  /** Best first. */
  hits: Hit[];
  /** Why the hits may not be all that there is. */
  notes: string[];
}

/** Finds past conversations by keyword and meaning, after picking up what is new. */
export async function detect(query: string, options: DetectOptions = {}): Promise<Detected> {
  if (query.length > LONGEST_QUERY) {
    throw new UsageError(
      `The query has ${query.length} characters. Give at most ${LONGEST_QUERY}.`,
    );
  }
  const config = loadConfig();
  const terms = termsOf(query);
  return withIndex(async (index) => {
    const { file, cwd, unrelatedTo, limit } = options;
    const changers = (): Map<number, number> | undefined =>
      file === undefined ? undefined : turnsThatChanged(index, file, cwd ?? process.cwd());
    const search = (near?: Near): Hit[] =>
      index.read(() => {
        const only = changers();
        const scope = scopeOf(index, { ...options, only }, unrelatedTo);
        return only && !query.trim()
          ? hitsAt(index, only, scope.admits, limit)
          : rank(index, { terms, near, scope }, options);
      });
    const failures: string[] = [];
    const withoutMeaning = (error: unknown): undefined => {
      if (!(error instanceof ForkmuxError)) throw error;
      failures.push(`Keyword results only. ${error.message}`);
    };

    // While the files are checked, the model loads. With no model, the search itself goes ahead.
    const unchanged = isUnchanged(index, config);
    const findNear =
      !options.keyword && terms.length > 0 && vectorState(index, config.embedding).usable
        ? await import('./vectors/meaning.ts')
            .then(({ openMeaning }) => openMeaning(index, config.embedding))
            .catch(withoutMeaning)
        : undefined;
    const early = findNear ? undefined : { revision: index.revision(), hits: search() };

    const notes = await catchUp(index, config, options, unchanged);
    const near = await findNear?.(
      query,
      scopeOf(index, { ...options, only: changers() }).share,
    ).catch(withoutMeaning);
    const hits = early?.revision === index.revision() ? early.hits : search(near);
    return { hits, notes: [...notes, ...failures] };
  });
}
