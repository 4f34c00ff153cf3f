import { AGENTS, DEFAULT_PROVIDER } from '../agents/registry.ts';

import type { Provider } from '../conversation/model.ts';

/** An agent is named in a listing only where it is not the usual one. */
export const agentRemark = (provider: Provider): string | false =>
  provider !== DEFAULT_PROVIDER && provider;

/** As much of an id as tells it from its neighbours. A node may be of an agent that this release lacks. */
export const shortId = ({ id, provider }: { id: string; provider: Provider }): string =>
  id.slice(0, AGENTS[provider]?.shortIdLength);
