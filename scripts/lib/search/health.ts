import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listCopies } from '../archive/manifest.ts';
import { loadConfig } from '../config/load.ts';
import { namesIn } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { modelName, needsDownload } from './embed/embedder.ts';
import { downloadedBytes, localModel } from './embed/models.ts';
import { indexFolder, withIndex } from './store/database.ts';
import { loadHnswlib } from './vectors/graph.ts';
import { vectorState } from './vectors/state.ts';

export interface Health {
  index: {
    path: string;
    bytes: number;
    conversations: number;
    chunks: number;
    skipped_lines: number;
  };
  vectors: {
    provider: string;
    model: string;
    state: 'ready' | 'incomplete' | 'no model';
    /** From 0 to 1. */
    done: number;
    /** How much of the model has come, while it has not all. */
    downloaded_bytes: number;
    /** Without hnswlib-node every vector is scanned, which is slower on a large index. */
    hnswlib: boolean;
  };
  archive: { path: string; enabled: boolean; bytes: number; conversations: number };
  /** Each names its cause and cure. */
  problems: string[];
}

/** The state of index, vectors and archive as they are. It reads no transcript and loads no model. */
export function searchHealth(): Promise<Health> {
  const { embedding, archive } = loadConfig();
  const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);
  const sizeOf = (name: string): number =>
    statSync(join(indexFolder(), name), { throwIfNoEntry: false })?.size ?? 0;
  return withIndex(async (index) => {
    const count = (sql: string): number => index.value(`SELECT ${sql}`) ?? 0;
    const { done, problem } = vectorState(index, embedding);
    const isMissing = needsDownload(embedding);
    const copies = listCopies();
    const problems = index.json<string[]>(
      'SELECT json_group_array(problem) FROM conversations WHERE problem NOT NULL',
    );
    return {
      index: {
        path: indexFolder(),
        bytes: sum(namesIn(indexFolder()).map(sizeOf)),
        conversations: count('count(*) FROM conversations WHERE family_size > 0'),
        chunks: count('count(*) FROM chunks'),
        skipped_lines: count('sum(skipped_lines) FROM conversations'),
      },
      vectors: {
        provider: embedding.provider,
        model: modelName(embedding),
        state: isMissing ? 'no model' : done === 1 ? 'ready' : 'incomplete',
        done,
        downloaded_bytes: isMissing ? downloadedBytes(localModel(embedding.model)) : 0,
        hnswlib: (await loadHnswlib()) !== undefined,
      },
      archive: {
        path: dataPath('archive'),
        enabled: archive.enabled,
        bytes: sum(copies.map(({ size }) => size)),
        conversations: copies.length,
      },
      problems: problem ? [problem, ...problems] : problems,
    };
  });
}
