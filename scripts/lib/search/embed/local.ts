import { existsSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ForkmuxError, messageOf } from '../../system/errors.ts';
import { isFolder } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import type { Embedder, Encode, Purpose } from './embedder.ts';
import { configIn, isStatic, type LocalModel, outlineName, weightsIn } from './models.ts';
import { openStatic } from './static.ts';
import { openTokenizer } from './tokenizer.ts';
import { openTransformer } from './transformer.ts';

export async function openLocal(model: LocalModel, purpose: Purpose): Promise<Embedder> {
  if (!model.folder) {
    throw new ForkmuxError(
      'bad_model',
      `embedding.model cannot be "${oneLine(model.name)}". Give english, multilingual, a Hugging Face id such as Xenova/all-MiniLM-L6-v2, or a folder's absolute path.`,
    );
  }
  const fail = async (error: unknown): Promise<never> => {
    throw error instanceof ForkmuxError ? error : await failureOf(model, error);
  };
  const encode = await load(model.folder, purpose).catch(fail);

  async function embed(texts: string[]): Promise<Float32Array[]> {
    const vectors = [];
    for (const text of texts) {
      vectors.push(await encode(text));
      // A model never yields by itself, and the worker's lock is kept alive by a timer.
      await nextTurn();
    }
    return vectors;
  }
  return { embed: (texts) => embed(texts).catch(fail) };
}

async function load(folder: string, purpose: Purpose): Promise<Encode> {
  if (!isFolder(folder)) throw new Error('there is no such folder');
  const config = configIn(folder);
  const weights = weightsIn(folder, config);
  if (!weights) throw new Error('it has no weights that forkmux can run');
  const tokenize = openTokenizer(folder, purpose === 'query');
  if (isStatic(config)) return openStatic(weights, tokenize);
  if (existsSync(outlineName(weights)))
    return openTransformer(outlineName(weights), tokenize, purpose);
  if (weights.endsWith('.onnx')) return openTransformer(weights, tokenize, purpose);
  const { bertGraph } = await import('./bert.ts');
  return openTransformer(bertGraph(weights, config), tokenize, purpose);
}

async function failureOf(model: LocalModel, error: unknown): Promise<ForkmuxError> {
  const { discardIfDamaged } = await import('./download.ts');
  const cure = (await discardIfDamaged(model))
    ? 'It was damaged, and forkmux index --all downloads it again'
    : 'Set embedding.model to english, or to a folder with tokenizer.json and onnx/model.onnx';
  return new ForkmuxError(
    'model_unavailable',
    `The model in ${model.folder} does not load: ${oneLine(messageOf(error), 200).replace(/\.$/, '')}. ${cure}.`,
  );
}
