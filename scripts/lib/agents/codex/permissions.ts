import { UsageError } from '../../system/errors.ts';
import type { Launch } from '../../tree/node.ts';
import type { Freedom } from '../agent.ts';
import { configValue, withConfig, without } from './options.ts';
import type { Settings } from './recent.ts';

/** `permissionMode` is the sandbox, and the rest is in `options`. Plan mode goes with any sandbox. */
export type CodexLaunch = Launch & { plan?: boolean };

interface Permissions {
  sandbox?: string;
  /** A profile from the user's config, which can say more than a sandbox's name does. */
  profile?: string;
  approval: unknown;
  reviewer?: string;
  workspace?: Record<keyof typeof WORKSPACE, unknown>;
}

const WORKSPACE = {
  network_access: false,
  writable_roots: [],
  exclude_slash_tmp: false,
  exclude_tmpdir_env_var: false,
};

const WITHIN: Record<Freedom, Permissions> = {
  read: { sandbox: 'read-only', approval: 'never' },
  ask: { sandbox: 'read-only', approval: 'on-request' },
  edit: { sandbox: 'workspace-write', approval: 'on-request', workspace: WORKSPACE },
  all: { sandbox: 'danger-full-access', approval: 'never' },
};

/** Claude Code's names work too, so that one `explore` can give both agents a mode. */
const CHOICES: Record<string, Freedom> = {
  'read-only': 'ask',
  'workspace-write': 'edit',
  'danger-full-access': 'all',
  plan: 'ask',
  manual: 'ask',
  default: 'ask',
  acceptEdits: 'edit',
  bypassPermissions: 'all',
};

export function freedomOf({ permissionMode, options, plan }: CodexLaunch): Freedom {
  const approval = configValue(options, 'approval_policy');
  // Another agent cannot be given a profile's limits, so it gets the least.
  if (plan || configValue(options, 'default_permissions')) return 'read';
  if (permissionMode === 'danger-full-access' && approval === 'never') return 'all';
  if (permissionMode === 'read-only') return approval === 'never' ? 'read' : 'ask';
  return permissionMode && approval !== 'untrusted' ? 'edit' : 'ask';
}

export const launchWithin = (freedom: Freedom, launch: Launch = { options: [] }): Launch =>
  withPermissions(launch, WITHIN[freedom]);

export function withChoices(
  launch: Launch,
  { model = launch.model, permissionMode }: Pick<Launch, 'model' | 'permissionMode'>,
): CodexLaunch {
  if (permissionMode === undefined) return { ...launch, model };
  if (!Object.hasOwn(CHOICES, permissionMode)) {
    const known = Object.keys(CHOICES).join(', ');
    throw new UsageError(`Codex has no permission mode "${permissionMode}". Use one of ${known}.`);
  }
  const plan = permissionMode === 'plan' || undefined;
  return { ...launchWithin(CHOICES[permissionMode]!, launch), model, plan };
}

/** A launch with just the permissions that a thread has recorded, whatever the config now says. */
export function withRecorded(launch: Launch, settings: Settings): CodexLaunch {
  const { approval_policy: approval = 'on-request', approvals_reviewer: reviewer } = settings;
  return {
    ...withPermissions(launch, { approval, reviewer, ...sandboxOf(settings) }),
    plan: settings.collaboration_mode?.mode === 'plan' || undefined,
  };
}

function sandboxOf(settings: Settings): Omit<Permissions, 'approval'> {
  const { permission_profile: granted, active_permission_profile: named, cwd } = settings;
  if (named?.id && !named.id.startsWith(':')) return { profile: named.id };
  if (!granted) {
    const same = Object.values(WITHIN).find((p) => p.sandbox === settings.sandbox_policy?.type);
    return { sandbox: same?.sandbox ?? 'read-only', workspace: same?.workspace };
  }
  if (granted.type === 'disabled') return { sandbox: 'danger-full-access' };

  const writable = (granted.file_system?.entries ?? [])
    .filter(({ access }) => access === 'write')
    .map(({ path }) => path?.path ?? path?.value?.kind ?? '');
  const isOwnFolder = (place: string): boolean => place === cwd || place === 'project_roots';
  if (!writable.some(isOwnFolder)) return { sandbox: 'read-only' };
  return {
    sandbox: 'workspace-write',
    workspace: {
      network_access: granted.network === 'enabled',
      // A fork in another folder may write there instead of in its parent's, not in both.
      writable_roots: writable.filter((place) => place.startsWith('/') && !isOwnFolder(place)),
      exclude_slash_tmp: !writable.includes('slash_tmp'),
      exclude_tmpdir_env_var: !writable.includes('tmpdir'),
    },
  };
}

function withPermissions(launch: Launch, permissions: Permissions): Launch {
  const { sandbox, profile, approval, reviewer = 'user', workspace } = permissions;
  const details = (Object.keys(WORKSPACE) as (keyof typeof WORKSPACE)[]).map(
    (key): [string, unknown] => [`sandbox_workspace_write.${key}`, workspace?.[key]],
  );
  const options = withConfig(
    without(launch.options, (flag) => flag === '--add-dir'),
    {
      sandbox_mode: undefined,
      default_permissions: profile,
      approval_policy: approval,
      approvals_reviewer: reviewer,
      ...Object.fromEntries(details),
    },
  );
  return { ...launch, permissionMode: sandbox, options };
}
