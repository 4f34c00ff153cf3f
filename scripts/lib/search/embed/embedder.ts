import type { Config } from '../../config/schema.ts';
import { isDownloaded, localModel } from './models.ts';

export type EmbeddingSettings = Config['embedding'];

export interface Embedder {
  /** One vector for each text, in order. */
  embed(texts: string[]): Promise<Float32Array[]>;
  /** Takes out what must not leave the machine. It needs the text before any cutting or tidying. */
  redact?(text: string): Promise<string>;
}

const REMOTE_MODELS = { openai: 'text-embedding-3-small', ollama: 'nomic-embed-text' };

export function modelName({ provider, model }: EmbeddingSettings): string {
  return provider === 'local' ? localModel(model).name : (model ?? REMOTE_MODELS[provider]);
}

/** Vectors can be compared only if they were made under the same name. */
export function spaceName(settings: EmbeddingSettings): string {
  const dimension = settings.provider === 'local' ? undefined : settings.dimension;
  return [settings.provider, modelName(settings), dimension].filter(Boolean).join(':');
}

/** Some models were trained with a word before each text that says which side of a search it is. */
export function prefixesOf(settings: EmbeddingSettings): { query: string; passage: string } {
  const name = modelName(settings).split('/').at(-1)!;
  if (name.startsWith('nomic-embed-text'))
    return { query: 'search_query: ', passage: 'search_document: ' };
  if (/\be5-(small|base|large)/.test(name)) return { query: 'query: ', passage: 'passage: ' };
  return { query: '', passage: '' };
}

export function needsDownload({ provider, model }: EmbeddingSettings): boolean {
  return provider === 'local' && !isDownloaded(localModel(model));
}

/** `query` starts soonest and gives up soonest; the others are for many texts. */
export type Purpose = 'query' | 'background' | 'foreground';

export type Encode = (text: string) => Float32Array | Promise<Float32Array>;
