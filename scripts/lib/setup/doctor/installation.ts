import { AGENTS } from '../../agents/registry.ts';
import {
  type Checks,
  failure,
  type InstallOptions,
  ok,
  type Part,
  type Verdict,
  warning,
} from '../../agents/setup.ts';
import { environmentFor } from '../../fork/inherit.ts';
import { isFolder } from '../../system/files.ts';
import { programFolder } from '../../system/installed.ts';
import { shortPath } from '../../system/paths.ts';
import { plural } from '../../system/text.ts';
import { loadParts } from '../install/install.ts';
import { withoutReadOnly } from '../install/read-only.ts';

const INSTALL = 'Run: forkmux install';

/** A check for each part: it is sound if `install` would leave it as it is. */
export async function installationChecks(options: InstallOptions, cwd: string): Promise<Checks> {
  if (isFolder(programFolder())) {
    return Object.fromEntries(
      (await loadParts()).map((part) => [part.name, () => checkPart(part, options, cwd)]),
    );
  }
  const agents = await Promise.all(Object.values(AGENTS).map((agent) => agent.setup()));
  return Object.assign({}, ...agents.map((agent) => agent.checksWithoutInstall?.(cwd))) as Checks;
}

function checkPart(part: Part, options: InstallOptions, cwd: string): Verdict | Promise<Verdict> {
  const changes = part.install(options);
  const [first, ...others] = changes.filter(({ apply }) => apply);
  if (first) {
    const state = first.action === 'add' ? 'missing' : 'not up to date';
    const more = others.length > 0 ? `, and ${plural(others.length, 'other file')}` : '';
    const locked = withoutReadOnly(changes).find(({ cure }) => cure);
    return (part.isVital?.(first) ? failure : warning)(
      `${state}: ${shortPath(first.path)}${more}`,
      locked ? `${shortPath(locked.path)} is read-only. forkmux install says what to do.` : INSTALL,
    );
  }
  if (changes.length > 0) {
    const kept = changes.map(({ path, detail }) => `${shortPath(path)} (${detail})`).join(', ');
    return warning(kept, 'To have ours there, rename yours and run forkmux install.');
  }
  return part.check?.({ cwd, env: environmentFor(undefined) }) ?? ok('up to date');
}
