import { UsageError } from '../../system/errors.ts';
import type { RouteParts, RoutePlan } from '../plan.ts';
import type { ForkRequest } from '../request.ts';

export async function planRoute(parts: RouteParts, request: ForkRequest): Promise<RoutePlan> {
  const { route: kind = 'native', budget } = request;
  if (kind === 'native' && budget !== undefined) {
    throw new UsageError(
      '--budget limits a packet, and the native route has none. Add --route direct or --route selector.',
    );
  }
  if (kind !== 'native' || parts.provider !== parts.source.provider) {
    return (await import('./rewrite.ts')).planRewrite(parts, request);
  }
  const { history, point } = parts.start;
  return { kind, notes: [], carry: () => ({ history, point, done: () => {} }) };
}
