import { join } from 'node:path';
import { parse } from 'smol-toml';
import { readText } from '../../system/files.ts';
import type { Launch } from '../../tree/node.ts';
import { codexHome } from './files.ts';
import { configValue, optionsIn } from './options.ts';

/**
 * A launch's model service, as the app server is told it. A thread keeps the provider that it was
 * made with, and the server cannot be given the profile that defines one.
 */
export function providerOf({ options }: Launch): object {
  const given = new Map(optionsIn(options));
  const name = given.get('--profile');
  const profile = parse((name && readText(join(codexHome(), `${name}.config.toml`))) ?? '');
  const { model_provider: preset, model_providers } = profile;
  return {
    modelProvider:
      configValue(options, 'model_provider') ?? given.get('--local-provider') ?? preset,
    config: model_providers && { model_providers },
  };
}
