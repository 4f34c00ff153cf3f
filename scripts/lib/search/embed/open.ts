import { type Embedder, type EmbeddingSettings, modelName, type Purpose } from './embedder.ts';
import { localModel } from './models.ts';

export async function openEmbedder(
  settings: EmbeddingSettings,
  purpose: Purpose,
): Promise<Embedder> {
  if (settings.provider === 'local') {
    const { openLocal } = await import('./local.ts');
    return openLocal(localModel(settings.model), purpose);
  }
  const { openRemote } = await import('./remote.ts');
  const { provider, url, dimension } = settings;
  return openRemote({ provider, url, dimension, model: modelName(settings) }, purpose);
}
