// `hook.cjs PROVIDER [--background | --end | --mod]`. Whatever goes wrong here, the user's prompt goes through.
import type { Runner } from './lib/cli/run.ts';
import type { runHook, SlashCommands } from './lib/hook/events.ts';
import type { serveMod } from './lib/hook/mod.ts';
import { loadBundle } from './lib/system/bundles.ts';

/** Set by the build: each command by its slash name. */
declare const SLASH_COMMANDS: Record<string, string>;

main().catch((error: unknown) => {
  if (process.env.FORKMUX_DEBUG || process.argv.includes('--mod')) console.error(String(error));
});

async function main(): Promise<void> {
  const [provider, option] = process.argv.slice(2) as [string, string?];
  const commands: SlashCommands = {
    bySlashName: SLASH_COMMANDS,
    load: (name) => loadBundle<Runner>(`command-${name}`),
  };
  if (option === '--mod')
    return loadBundle<{ serveMod: typeof serveMod }>('hook-mod').serveMod(provider, commands);
  // Set for the agents that forkmux itself runs headless.
  if (process.env.FORKMUX_NO_HOOKS) return;
  await loadBundle<{ runHook: typeof runHook }>('hook-events').runHook(
    provider,
    Boolean(option),
    commands,
  );
}
