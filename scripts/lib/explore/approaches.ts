import { PROVIDERS } from '../agents/registry.ts';
import type { Provider } from '../conversation/model.ts';
import { UsageError } from '../system/errors.ts';
import { oneLine, plural } from '../system/text.ts';

export const MOST_FORKS = 16;

const BRIEFS: Record<string, string> = {
  conservative: 'Make the smallest, safest change that does the job, in the style already here.',
  balanced: 'Aim for a sound, maintainable solution, and refactor only where it clearly pays.',
  ambitious: 'Aim for the best design, even where that means reworking what is here.',
  'test-first': 'Write failing tests for the behaviour first, then the code that passes them.',
  reuse: 'Build on established libraries and existing code, and write as little as you can.',
  'self-contained': 'Add no dependency: use the language and its standard library.',
  fast: 'Put speed at run time first, and measure it.',
  defensive: 'Start from the ways in which it can fail, and handle each one.',
  readable: 'Write what a newcomer to this code would understand soonest.',
  subtractive: 'Look for a way to do it by removing or simplifying code.',
  'interface-first': 'Design how callers will use it first, then fill in what is behind that.',
  'data-first': 'Design the data structures first, and let the code follow from them.',
  isolated: 'Keep the change in a module of its own, which can be switched off or removed.',
  incremental: 'Work in small steps, each of which leaves the project working.',
  frugal: 'Put low use of memory and other resources first.',
  contrarian: 'Name the obvious solution, set it aside, and build the best alternative.',
};

export interface Attempt {
  /** A built-in brief's name, or the user's own text. */
  approach: string;
  prompt: string;
  /** By default, the parent's. */
  agent?: Provider;
}

export interface Task {
  task: string;
  count?: number;
  approach?: string[];
  /** One agent, or several with commas between. */
  agent?: string;
  model?: string;
}

/** Who tries what. Agents that race each other get the same briefs, where the count has room. */
export function attemptsFor(field: Task, usualCount: number): Attempt[] {
  const task = field.task.trim();
  const own = (field.approach ?? []).map((text) => text.trim());
  if (!task) throw new UsageError('There is no task. Say what the forks are to do.');
  if (own.includes('')) throw new UsageError('An --approach is empty. Describe it, or drop it.');
  const agents = agentsIn(field);
  const usual = agents.length > 1 ? agents.length : usualCount;
  const count = field.count ?? (own.length * agents.length || usual);
  checkCount(count, own.length, agents.length);

  const sharing = count >= own.length * agents.length ? agents.length : 1;
  const builtIn = count <= sharing ? ['balanced'] : Object.keys(BRIEFS);
  const approaches = [...own, ...builtIn.filter((name) => !own.includes(name))];
  return Array.from({ length: count }, (_, at) => {
    const approach = approaches[Math.floor(at / sharing)]!;
    const brief = Object.hasOwn(BRIEFS, approach) ? `${approach}. ${BRIEFS[approach]}` : approach;
    const prompt = `${task}\n\nYour approach: ${brief}\n\nOther forks may try this in other ways, and the results will be compared. End with a short summary of what you did and its trade-offs.`;
    return { approach, prompt, agent: agents[at % agents.length] };
  });
}

function agentsIn({ agent, model }: Task): (Provider | undefined)[] {
  if (agent === undefined) return [undefined];
  const names = [...new Set(agent.toLowerCase().match(/[^,\s]+/g) ?? [''])];
  const agents = PROVIDERS.filter((provider) => names.includes(provider));
  if (agents.length < names.length) {
    throw new UsageError(
      `--agent cannot be "${oneLine(agent)}". Give ${PROVIDERS.join(', ')} or ${PROVIDERS.join(',')}.`,
    );
  }
  if (model !== undefined && agents.length > 1) {
    throw new UsageError('--model names a model of one agent. Drop it, or give one --agent.');
  }
  return names as Provider[];
}

function checkCount(count: number, approaches: number, agents: number): void {
  if (!Number.isInteger(count) || count < 1 || count > MOST_FORKS) {
    throw new UsageError(
      `explore starts 1 to ${MOST_FORKS} forks, not ${count}. Give another --count, or fewer approaches.`,
    );
  }
  if (count >= Math.max(approaches, agents)) return;
  const many = approaches > count ? `${approaches} approaches` : plural(agents, 'agent');
  throw new UsageError(`--count ${count} is too few for ${many}. Raise it, or leave it out.`);
}
