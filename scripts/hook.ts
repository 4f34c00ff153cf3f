// `hook.cjs PROVIDER [--background]`. Whatever goes wrong here, the user's prompt goes through.
import type { Runner } from './lib/cli/run.ts';
import type { HookRunner } from './lib/hook/events.ts';
import { loadBundle } from './lib/system/bundles.ts';

/** Set by the build: each command by its slash name. */
declare const SLASH_COMMANDS: Record<string, string>;

main().catch((error: unknown) => {
  if (process.env.FORKMUX_DEBUG) console.error(error);
});

async function main(): Promise<void> {
  // Set for the agents that forkmux itself runs headless.
  if (process.env.FORKMUX_NO_HOOKS) return;
  const [provider, background] = process.argv.slice(2);
  await loadBundle<{ runHook: HookRunner }>('hook-events').runHook(provider!, Boolean(background), {
    bySlashName: SLASH_COMMANDS,
    run: (name, typed, caller) => loadBundle<Runner>(`command-${name}`).slash(typed, caller),
  });
}
