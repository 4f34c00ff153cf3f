import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';
import { codeOf, ForkmuxError } from '../../system/errors.ts';
import { makeFolder, readText } from '../../system/files.ts';
import {
  CHECKSUMS,
  configIn,
  hubAddress,
  isOffline,
  isStatic,
  type LocalModel,
  outlineName,
  revisionOf,
  weightNames,
} from './models.ts';
import { reasonOf, request } from './network.ts';
import { loadRuntime } from './transformer.ts';

type OnBytes = (done: number, total: number) => void;

/** Fetches a model into its folder. It counts as downloaded once its checksums are written. */
export async function downloadModel(model: LocalModel, onBytes?: OnBytes): Promise<void> {
  const write = (name: string, content: string | Uint8Array): Promise<void> =>
    writeFileAtomic(join(model.folder, name), Buffer.from(content), { mode: 0o600 });
  try {
    if (isOffline()) throw new Error('HF_HUB_OFFLINE is set');
    const names = [await saveFirst(model, ['config.json'])];
    const config = configIn(model.folder);
    // Weights that nothing here can run are not worth their download.
    if (!isStatic(config)) await loadRuntime();
    names.push(await saveFirst(model, ['tokenizer.json']));
    const weights = await saveFirst(model, weightNames(config), onBytes);
    names.push(weights);
    if (weights.includes('model_q')) {
      const { outlineOf } = await import('./outline.ts');
      await write(outlineName(weights), outlineOf(join(model.folder, weights)));
      names.push(outlineName(weights));
    }
    await write(CHECKSUMS, await checksumsOf(model.folder, names));
  } catch (error) {
    if (error instanceof ForkmuxError || codeOf(error) === 'ENOSPC') throw error;
    throw new ForkmuxError(
      'model_unavailable',
      `Cannot download ${model.name} from ${hubAddress()}: ${reasonOf(error)}. Keyword search works without it. Try forkmux index --all when online, or set embedding.model to a folder that holds the model.`,
    );
  }
}

/** Removes a downloaded model whose files have changed since, and says whether it did. */
export async function discardIfDamaged({ folder, fromHub }: LocalModel): Promise<boolean> {
  const saved = fromHub ? readText(join(folder, CHECKSUMS)) : undefined;
  if (saved === undefined) return false;
  const names = saved.match(/(?<= {2}).+/g) ?? ['config.json'];
  if (saved === (await checksumsOf(folder, names).catch(() => undefined))) return false;
  rmSync(folder, { recursive: true, force: true });
  return true;
}

/** As sha256sum prints them. */
async function checksumsOf(folder: string, names: string[]): Promise<string> {
  let lines = '';
  for (const name of names) {
    const hash = createHash('sha256');
    await pipeline(createReadStream(join(folder, name)), hash);
    lines += `${hash.digest('hex')}  ${name}\n`;
  }
  return lines;
}

/** Saves the first of these files that the model has, and gives its name. */
async function saveFirst(model: LocalModel, names: string[], onBytes?: OnBytes): Promise<string> {
  const revision = revisionOf(model);
  for (const name of names) {
    const response = await request(`${hubAddress()}/${model.name}/resolve/${revision}/${name}`);
    if (response.ok) return save(response, join(model.folder, name), onBytes).then(() => name);
    await response.body?.cancel();
    const { status } = response;
    if (status === 401 || status === 403) {
      throw new Error(`it offers no public model of that name (${status})`);
    }
    if (status !== 404) throw new Error(`it answered ${status} for ${name}`);
  }
  throw new Error(`it has no ${names.join(' or ')} at revision ${revision}`);
}

async function save(response: Response, path: string, onBytes?: OnBytes): Promise<void> {
  const total = Number(response.headers.get('content-length'));
  async function* counted(): AsyncGenerator<Uint8Array> {
    let done = 0;
    for await (const bytes of response.body ?? []) {
      done += bytes.length;
      onBytes?.(done, total);
      yield bytes;
    }
  }
  const part = `${path}.part`;
  makeFolder(dirname(path));
  try {
    await pipeline(counted, createWriteStream(part, { mode: 0o600 }));
    renameSync(part, path);
  } finally {
    rmSync(part, { force: true });
  }
}
