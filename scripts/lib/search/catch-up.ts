import type { Config } from '../config/schema.ts';
import { plural } from '../system/text.ts';
import { modelName, needsDownload } from './embed/embedder.ts';
import { hubAddress, isOffline } from './embed/models.ts';
import type { RefreshOptions } from './store/changes.ts';
import type { Index } from './store/database.ts';
import { diskError, isDiskTrouble } from './store/errors.ts';
import { refresh } from './store/refresh.ts';
import { isUnchanged } from './store/unchanged.ts';
import { vectorState } from './vectors/state.ts';

/** A first index of years of history takes longer than anyone waits for an answer. */
const SECONDS = 20;

export interface CatchUpOptions extends Pick<RefreshOptions, 'seconds' | 'onProgress'> {
  /** Leaves vectors out. */
  keyword?: boolean;
}

/**
 * What comes before a query: picks up new and changed files, and leaves the rest to the worker.
 * Gives what the user should know of the index. A caller with other work starts `unchanged` early.
 */
export async function catchUp(
  index: Index,
  config: Config,
  { keyword, seconds = SECONDS, onProgress }: CatchUpOptions,
  unchanged = isUnchanged(index, config),
): Promise<string[]> {
  let left = 0;
  try {
    if (!(await unchanged)) ({ left } = await refresh(index, config, { seconds, onProgress }));
  } catch (error) {
    if (!isDiskTrouble(error) || isEmpty(index)) throw error;
    return [`The newest turns are not searched. ${diskError(error).message}`];
  }
  const notes =
    left > 0
      ? [`${plural(left, 'conversation')} not indexed yet. forkmux index --all finishes that.`]
      : [];
  const note = keyword || isEmpty(index) ? undefined : vectorNote(index, config);
  if (config.backgroundIndexing && (left > 0 || note)) {
    const { startWorker: runDetached } = await import('../system/workers.ts');
    runDetached('index', keyword ? ['--keyword'] : ['--download']);
  }
  return note ? [...notes, note] : notes;
}

const isEmpty = (index: Index): boolean => !index.value('SELECT 1 FROM chunks LIMIT 1');

function vectorNote(index: Index, { embedding, backgroundIndexing }: Config): string | undefined {
  const { usable, done, problem } = vectorState(index, embedding);
  if (done === 1) return undefined;
  const state = usable
    ? `Search by meaning covers ${Math.floor(done * 100)}% so far.`
    : 'Keyword results only.';
  if (problem) return `${state} ${problem}`;
  if (!backgroundIndexing || (needsDownload(embedding) && isOffline())) {
    return `${state} forkmux index --all makes the vectors for search by meaning.`;
  }
  if (embedding.provider !== 'local') {
    return `${state} Conversations are being sent to ${embedding.provider} for their vectors, as embedding.provider asks.`;
  }
  return needsDownload(embedding)
    ? `${state} The model ${modelName(embedding)} is being downloaded, once, from ${hubAddress()}; forkmux status shows the progress.`
    : `${state} Vectors are being made in the background.`;
}
