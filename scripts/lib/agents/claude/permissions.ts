import { UsageError } from '../../system/errors.ts';
import type { Launch } from '../../tree/node.ts';
import type { Freedom } from '../agent.ts';

const FREEDOMS: Record<string, Freedom> = {
  plan: 'read',
  manual: 'ask',
  default: 'ask',
  dontAsk: 'ask',
  acceptEdits: 'edit',
  auto: 'edit',
  bypassPermissions: 'all',
};

const MODES: Record<Freedom, string> = {
  read: 'plan',
  ask: 'default',
  edit: 'acceptEdits',
  all: 'bypassPermissions',
};

export function freedomOf({ permissionMode = 'default', options }: Launch): Freedom {
  // Another agent cannot be given these limits, so it gets the least.
  const limited = options.some((option) => /^--(restricted|tools|disallowed|agent$)/.test(option));
  return limited ? 'read' : (FREEDOMS[permissionMode] ?? 'read');
}

export const launchWithin = (freedom: Freedom): Launch => ({
  permissionMode: MODES[freedom],
  options: [],
});

export function withChoices(
  launch: Launch,
  asked: Pick<Launch, 'model' | 'permissionMode'>,
): Launch {
  const { model = launch.model, permissionMode = launch.permissionMode } = asked;
  if (asked.permissionMode !== undefined && !Object.hasOwn(FREEDOMS, asked.permissionMode)) {
    const known = Object.keys(FREEDOMS).join(', ');
    throw new UsageError(
      `Claude Code has no permission mode "${asked.permissionMode}". Use one of ${known}.`,
    );
  }
  return { ...launch, model, permissionMode };
}
