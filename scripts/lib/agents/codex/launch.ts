import { join } from 'node:path';
import type { Evidence, Start } from '../agent.ts';
import { option } from '../arguments.ts';
import { commandLineOf } from '../command-line.ts';
import { sharedThreads } from './clients.ts';
import { codexHome } from './files.ts';
import { configValue, launchFromArgv, withConfig } from './options.ts';
import { type CodexLaunch, launchWithin, withChoices, withRecorded } from './permissions.ts';
import { settingsIn } from './recent.ts';
import { modeOn } from './screen.ts';

/** Codex records each change of a thread's settings at once, from its first prompt on. */
export function launchOf({ history, running, screen, told, stored }: Evidence): CodexLaunch {
  const argv =
    running &&
    commandLineOf<{ text?: string; ts: number }>(running.pid, {
      path: join(codexHome(), 'history.jsonl'),
      read: ({ text, ts }) => ({ text, ms: ts * 1000 }),
    });
  const started = argv ? launchFromArgv(argv, running.cwd) : stored;
  const settings = history?.endsWith('.jsonl') ? settingsIn(history) : undefined;
  if (!settings) {
    const launch = stored ?? started ?? launchWithin('ask');
    return withChoices(launch, { permissionMode: modeOn(screen ?? '') });
  }
  if (stored && !(settings.at > Date.parse(stored.at ?? '0'))) return stored;

  const options = withConfig(started?.options ?? [], {
    model_provider: settings.model_provider_id,
    model_reasoning_effort: undefined,
  });
  const effort = settings.effort ?? settings.reasoning_effort ?? undefined;
  const launch = withRecorded({ model: settings.model, effort, options }, settings);
  // Whoever let an old thread out of the sandbox did not decide that for today's.
  const isOld = !started && !told;
  return isOld && launch.permissionMode === 'danger-full-access'
    ? launchWithin('edit', launch)
    : launch;
}

export function argumentsOf({ id, cwd, launch, prompt }: Start): string[] {
  // In the daemon a thread has another client's environment, and works on when its pane is closed.
  // But nothing else can open a thread that the daemon still has loaded.
  const isShared = sharedThreads().some((thread) => thread.id === id);
  const own = [
    '--no-daemon',
    ...settingsOf(launch, cwd),
    ...option('--model', launch.model),
    ...option('--sandbox', launch.permissionMode),
  ];
  return ['resume', id, '--cd', cwd, ...(isShared ? [] : own), ...option('--', prompt)];
}

export function settingsOf({ options, effort }: CodexLaunch, cwd: string): string[] {
  const settings = withConfig(options, effort ? { model_reasoning_effort: effort } : {});
  if (configValue(options, 'approval_policy') !== 'untrusted') return settings;
  // Codex no longer takes that policy by name. It is what an untrusted folder gets.
  return withConfig(settings, {
    approval_policy: undefined,
    projects: { [JSON.stringify(cwd)]: { trust_level: 'untrusted' } },
  });
}
