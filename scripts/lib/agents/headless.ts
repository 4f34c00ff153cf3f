import { execa } from 'execa';
import type { Provider } from '../conversation/model.ts';
import { ForkmuxError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import type { Launch } from '../tree/node.ts';
import { agentOf } from './registry.ts';

const SECONDS = 120;

export interface HeadlessClient {
  provider: Provider;
  program: string;
  env: Record<string, string>;
  /** That of the conversation which the question is about. */
  launch: Launch;
  /** Its folder, whose settings may name the service that it uses. */
  cwd: string;
}

/** Asks an agent's model one question, through the same service as that conversation. */
export async function askOnce(
  { provider, program, env, launch, cwd }: HeadlessClient,
  prompt: string,
): Promise<string> {
  const args = agentOf(provider).headless(launch);

  const { failed, timedOut, stdout, stderr } = await execa(program, args, {
    cwd,
    input: prompt,
    env: { ...env, FORKMUX_NO_HOOKS: '1' },
    extendEnv: false,
    timeout: SECONDS * 1000,
    reject: false,
  });
  if (!failed) return stdout;
  const said = oneLine((stdout || stderr).trim().split('\n').at(-1) ?? '', 200);
  const cause = timedOut ? `gave no answer in ${SECONDS} seconds` : `failed: "${said}"`;
  throw new ForkmuxError(
    'agent_failed',
    `${program} ${cause}. Check that it answers by itself, then try again.`,
  );
}
