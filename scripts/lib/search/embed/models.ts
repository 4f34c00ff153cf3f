import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson, readText, sizeOf } from '../../system/files.ts';
import { cachePath, userPath } from '../../system/paths.ts';

/** Ranking was measured with the files of this commit, which a later push cannot change. */
const DEFAULT_MODEL = {
  name: 'Xenova/all-MiniLM-L6-v2',
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
};

const PRESETS = new Map([
  ['english', DEFAULT_MODEL.name],
  ['all-MiniLM-L6-v2', DEFAULT_MODEL.name],
  ['multilingual', 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2'],
]);

/** Where a model's repository may keep its weights, best first. */
const ONNX = [
  'onnx/model_quantized.onnx',
  'onnx/model_quint8_avx2.onnx',
  'onnx/model.onnx',
  'model_quantized.onnx',
  'model.onnx',
];
const SAFETENSORS = 'model.safetensors';

/** Ours, beside a downloaded model's quantised weights. */
export const outlineName = (weights: string): string => `${weights}.outline`;

export const CHECKSUMS = 'SHA256SUMS';

/** A model's config.json. */
export interface ModelConfig {
  model_type?: string;
  hidden_act?: string;
  hidden_size?: number;
  num_hidden_layers?: number;
  num_attention_heads?: number;
  layer_norm_eps?: number;
}

export interface LocalModel {
  /** A Hugging Face id, or the path of the user's folder. */
  name: string;
  /** Empty where the name is neither. That fails only what needs the model. */
  folder: string;
  /** The folder is in our cache, so it can be removed and downloaded again. */
  fromHub: boolean;
}

export function localModel(typed = 'english'): LocalModel {
  if (/^[~/]/.test(typed))
    return { name: userPath(typed), folder: userPath(typed), fromHub: false };
  const name = PRESETS.get(typed) ?? typed;
  if (/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) {
    return { name, folder: cachePath('models', name), fromHub: true };
  }
  return { name, folder: '', fromHub: false };
}

export const revisionOf = ({ name }: LocalModel): string =>
  name === DEFAULT_MODEL.name ? DEFAULT_MODEL.revision : 'main';

export const configIn = (folder: string): ModelConfig =>
  parseJson<ModelConfig>(readText(join(folder, 'config.json'))) ?? {};

export const isStatic = ({ model_type }: ModelConfig): boolean => model_type === 'model2vec';

/** The files that a model of this kind can be run from, best first. */
export function weightNames(config: ModelConfig): string[] {
  if (isStatic(config)) return [SAFETENSORS];
  const isBert = config.model_type === 'bert' && config.hidden_act === 'gelu';
  return isBert ? [...ONNX, SAFETENSORS] : ONNX;
}

export const weightsIn = (folder: string, config: ModelConfig): string | undefined =>
  weightNames(config)
    .map((name) => join(folder, name))
    .find((path) => existsSync(path));

export const isDownloaded = ({ folder, fromHub }: LocalModel): boolean =>
  !fromHub || existsSync(join(folder, CHECKSUMS));

export const downloadedBytes = ({ folder }: LocalModel): number =>
  Math.max(...[...ONNX, SAFETENSORS].map((name) => sizeOf(join(folder, `${name}.part`))));

export const hubAddress = (): string =>
  (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

export const isOffline = (): boolean => /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '');
