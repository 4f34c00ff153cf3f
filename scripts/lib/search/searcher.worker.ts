import { loadConfig } from '../config/load.ts';
import { messageOf } from '../system/errors.ts';
import { catchUp } from './catch-up.ts';
import type { Question, SearchAnswer } from './searcher.ts';
import { Index, withIndex } from './store/database.ts';
import { type FindNear, openMeaning } from './vectors/meaning.ts';
import { vectorState } from './vectors/state.ts';

/** The slow half of `openSearcher`. It ends when its parent does. */
export async function main(): Promise<void> {
  const config = loadConfig();
  let index: Index | undefined;
  let meaning: Promise<FindNear> | undefined;

  function loadMeaning(): Promise<FindNear> | undefined {
    index ??= new Index();
    if (vectorState(index, config.embedding).usable)
      meaning ??= openMeaning(index, config.embedding);
    return meaning;
  }

  async function answer(question: Question): Promise<SearchAnswer> {
    if (question.query === undefined)
      return { notes: await withIndex((index) => catchUp(index, config, {})) };
    const findNear = await loadMeaning();
    return { near: await findNear?.(question.query, question.share), notes: [] };
  }

  let queue: Promise<unknown> = Promise.resolve();
  process.on('disconnect', () => process.exit());
  process.on('message', (question: Question) => {
    queue = queue
      .then(() => answer(question))
      .catch((error: unknown): SearchAnswer => ({
        notes: [`Keyword results only. ${messageOf(error)}`],
      }))
      .then((result) => process.send!(result))
      // The model loads while the user types. A failure shows with the first query.
      .then(loadMeaning)
      .catch(() => {});
  });
}
