import type { ChildProcess } from 'node:child_process';
import { loadConfig } from '../config/load.ts';
import { connectWorker } from '../system/workers.ts';
import type { Detected } from './detect.ts';
import { type Hit, rank, type RankOptions } from './query/rank.ts';
import { type Filter, scopeOf } from './query/scope.ts';
import { termsOf } from './query/terms.ts';
import { discardIndex, Index } from './store/database.ts';
import { isDamage } from './store/errors.ts';
import type { Near } from './vectors/meaning.ts';

export interface Searcher {
  /** Settles once new and changed files are in the index, with notes on its state. Ask again then. */
  ready: Promise<string[]>;
  /** At once, for each key press. The last word may be unfinished. */
  keywords(query: string, options?: Filter & RankOptions): Hit[];
  /** With meaning too, where there are vectors. For when the typing pauses. */
  fused(query: string, options?: Filter & RankOptions): Promise<Detected>;
  close(): void;
}

/** What the searcher asks of its helper process. Answers come in order. */
export type Question = { query: string; share: number } | { query?: undefined };
export type SearchAnswer = { near?: Near; notes: string[] };

/**
 * For a program that asks again and again. Indexing and the model are in a helper process, so
 * neither ever holds up a key. It ends with `close`, or with this process.
 */
export function openSearcher(): Searcher {
  loadConfig();
  let index: Index | undefined;
  const helper = connectWorker('searcher');
  const ask = asker(helper);
  const closeIndex = (): void => {
    index?.close();
    index = undefined;
  };

  function inIndex<T>(work: (index: Index) => T): T {
    const attempt = (): T => (index ??= new Index()).read(() => work(index!));
    try {
      return attempt();
    } catch (error) {
      if (!isDamage(error)) throw error;
      closeIndex();
      discardIndex();
      void ask({});
      return attempt();
    }
  }
  const hitsFor = (query: string, options: Filter & RankOptions, near?: Near): Hit[] =>
    inIndex((index) =>
      rank(index, { terms: termsOf(query, true), near, scope: scopeOf(index, options) }, options),
    );

  return {
    // The helper may have replaced a damaged index.
    ready: ask({}).then(({ notes }) => (closeIndex(), notes)),
    keywords: (query, options = {}) => hitsFor(query, options),
    async fused(query, options = {}) {
      if (termsOf(query).length === 0) return { hits: [], notes: [] };
      const { near, notes } = await ask({
        query,
        share: inIndex((index) => scopeOf(index, options).share),
      });
      return { hits: hitsFor(query, options, near), notes };
    },
    close() {
      helper.kill();
      // Node drops a signal that comes while the helper saves a file, so it must not be waited for.
      if (helper.connected) helper.disconnect();
      helper.unref();
      closeIndex();
    },
  };
}

function asker(helper: ChildProcess): (question: Question) => Promise<SearchAnswer> {
  const gone: SearchAnswer = { notes: ['Keyword results only: the helper process has ended.'] };
  const waiting: ((answer: SearchAnswer) => void)[] = [];
  const giveUp = (): void => waiting.splice(0).forEach((answer) => answer(gone));
  helper.on('message', (answer: SearchAnswer) => waiting.shift()?.(answer));
  helper.on('disconnect', giveUp).on('error', giveUp);
  return (question) =>
    new Promise((answer) => {
      waiting.push(answer);
      helper.send(question);
    });
}
