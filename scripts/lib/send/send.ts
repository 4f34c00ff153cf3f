import { agentOf } from '../agents/registry.ts';
import type { Caller } from '../conversation/caller.ts';
import { mailTo } from '../conversation/mod-files.ts';
import { checkPrompt } from '../fork/make-plan.ts';
import { loadLiveTree, statusOf, viewOf } from '../live/live-tree.ts';
import type { Live } from '../live/survey.ts';
import { codeOf, ForkmuxError, UsageError } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { cachePath } from '../system/paths.ts';
import { harmless, oneLine } from '../system/text.ts';
import { pause, poll } from '../system/wait.ts';
import { paste, pressEnter, screenWithoutHints } from '../tmux/input.ts';
import type { Pane } from '../tmux/panes.ts';
import { refOf } from '../tree/names.ts';
import type { Node, NodeView } from '../tree/node.ts';
import { isWorking, progressOf } from './progress.ts';
import { currentNode, findTargets, refuseOwn } from './target.ts';
import { untilAtRest, type Waited } from './wait.ts';

/** How long a client may take to draw its prompt, or to take up what was entered. */
const RESPONSE_SECONDS = 15;

export interface SendRequest {
  name: string;
  text: string;
  from?: string;
  /** Wait for the reply too. */
  wait?: boolean;
  /** In seconds, for all the waiting together. By default there is no limit. */
  timeout?: number;
}

/** Enters a prompt in a fork, once it is idle. What the user has typed there is never sent or lost. */
export async function send(request: SendRequest, caller: Caller): Promise<NodeView | Waited> {
  const { name, from, wait, timeout = Infinity } = request;
  const text = typeable(request.text);
  const deadline = Date.now() + timeout * 1000;
  const left = (): number => (deadline - Date.now()) / 1000;
  const liveTree = await loadLiveTree();
  const node = (await findTargets(liveTree, [name], from, caller))[0]!;
  refuseOwn(liveTree, [node], caller);

  const deliver = async (): Promise<NodeView | Waited> => {
    const seen = await readyPrompt(node, left());
    const since = Date.now();
    const view = await (seen.draft === '' && !(seen.live?.background && seen.live.report)
      ? enter(node, seen.pane!, text)
      : submitPastDraft(node, seen.live!, text));
    return wait ? (await untilAtRest([node], left(), since))[0]! : view;
  };
  // Senders take turns, so that each one's text and reply are its own.
  return withLock(cachePath('send', encodeURIComponent(node.id)), deliver, {
    seconds: left(),
  }).catch((error: unknown) => {
    throw codeOf(error) === 'locked' ? stillBusy(node) : error;
  });
}

function typeable(given: string): string {
  checkPrompt(given);
  const text = harmless(given.replace(/\r\n?/g, '\n')).trim();
  if (!text) throw new UsageError('There is no text to send. Give a prompt after the name.');
  // A leading `!` would run a shell command. Without the last space, Enter could instead pick a
  // completion of `@file`, or go on to a new line after `\`.
  return `${text.startsWith('!') ? ' ' : ''}${text} `;
}

async function readyPrompt(node: Node, seconds: number): Promise<Seen> {
  const isAtRest = async (): Promise<boolean> => {
    const liveTree = await loadLiveTree();
    return !isWorking(await progressOf(liveTree, currentNode(liveTree, node)));
  };
  if (!(await poll(isAtRest, { seconds, every: 150 }))) throw stillBusy(node);

  const started = Date.now();
  let seen = await promptOf(node);
  // A client says that it is idle a moment before it draws its prompt.
  while (seen.view.state === 'idle' && seen.pane && seen.draft === undefined) {
    if (Date.now() - started > 5000) break;
    await pause(50);
    seen = await promptOf(node);
  }
  if (isWorking(seen.view)) return readyPrompt(node, seconds - (Date.now() - started) / 1000);
  // Where the mod runs, no draft is in the way, and no pane is needed. The pane of a
  // background job may be showing the list of jobs, where typing would start another.
  const hasWayIn = seen.live?.background
    ? seen.live.report
    : seen.draft === '' || (seen.live?.report && (seen.draft || !seen.pane));
  if (seen.view.state === 'idle' && hasWayIn) return seen;
  throw refusal(seen);
}

async function enter(node: Node, pane: Pane, text: string): Promise<NodeView> {
  await paste(pane, text);
  const holdsText = async (): Promise<boolean> => {
    const { view, draft } = await promptOf(node);
    return view.state === 'idle' && !!draft && shows(draft, text);
  };
  const seconds = RESPONSE_SECONDS + text.length / 2000;
  if (!(await poll(holdsText, { seconds }))) throw notEntered(node);

  const entered = Date.now();
  await pressEnter(pane);
  return untilTaken(node, text, entered, seconds);
}

async function submitPastDraft(node: Node, { pid, id }: Live, text: string): Promise<NodeView> {
  const entered = Date.now();
  const mail = mailTo(pid, { id, submit: text.trim() });
  await poll(() => !mail.isWaiting(), { seconds: RESPONSE_SECONDS });
  if (!mail.withdraw()) return untilTaken(node, text, entered, RESPONSE_SECONDS, true);
  throw new ForkmuxError(
    'not_entered',
    `"${node.name}" did not answer, so nothing was sent. Look with forkmux checkout ${refOf(node)}.`,
  );
}

async function untilTaken(
  node: Node,
  text: string,
  entered: number,
  seconds: number,
  keepsDraft = false,
): Promise<NodeView> {
  const taken = await poll(
    async () => {
      const { view, draft, live } = await promptOf(node);
      // A command that the client answers itself starts no turn.
      const isAnswered =
        (keepsDraft ? isCommand(text) : !draft) &&
        Date.now() - entered > (isCommand(text) ? 1000 : 10_000);
      return (view.state !== 'idle' || (live?.changedAt ?? 0) >= entered || isAnswered) && view;
    },
    { seconds },
  );
  if (!taken) throw notEntered(node);
  return taken;
}

interface Seen {
  view: NodeView;
  pane?: Pane;
  /** Undefined where the prompt is not on the screen. */
  draft?: string;
  live?: Live;
}

async function promptOf(known: Node): Promise<Seen> {
  const liveTree = await loadLiveTree();
  const node = currentNode(liveTree, known);
  const { pane, live } = statusOf(liveTree, node);
  const view = await viewOf(liveTree, node);
  const draft = pane && agentOf(node.provider).draftOn(await screenWithoutHints(pane));
  return { view, pane, draft, live };
}

const isCommand = (text: string): boolean => /^[/$][\w:-]+\s/.test(text);

/** Of a long text only the end is in sight, and a command is followed by a hint of its arguments. */
function shows(draft: string, text: string): boolean {
  const [seen, typed] = [squeeze(draft), squeeze(text)];
  return typed.endsWith(seen) || (isCommand(text) && seen.replace(/[[<].*/, '') === typed);
}

// A client and tmux can disagree on the width of an emoji or a mark, and lose it from the screen.
const squeeze = (text: string): string => text.normalize().replace(/[^!-~\p{L}\p{N}]/gu, '');

function refusal({ view, pane, draft }: Seen): ForkmuxError {
  const { name, state, detail } = view;
  const refuse = (code: string, cause: string, cure: string): ForkmuxError =>
    new ForkmuxError(code, `"${name}" ${cause}, so nothing was sent. ${cure}`);
  const there = `forkmux checkout ${refOf(view)}`;
  if (state === 'stopped' || state === 'failed')
    return refuse('not_running', `has ${state}`, `Reopen it with ${there}.`);
  if (state === 'waiting')
    return refuse('waiting', `waits for you (${detail ?? 'a question'})`, `Answer it: ${there}.`);
  if (!pane) return refuse('no_pane', 'is not in a tmux pane', 'Fork it, and send to the fork.');
  return draft === undefined
    ? refuse('no_prompt', 'does not show its prompt', `Close what covers it: ${there}.`)
    : refuse(
        'half_written',
        `has a half-written prompt, "${oneLine(draft, 40)}"`,
        `Enter or clear that first: ${there}.`,
      );
}

const stillBusy = ({ name }: Node): ForkmuxError =>
  new ForkmuxError(
    'timeout',
    `"${name}" was still busy when the time ran out, so nothing was sent. Give a longer --timeout.`,
  );

const notEntered = (node: Node): ForkmuxError =>
  new ForkmuxError(
    'not_entered',
    `"${node.name}" did not take the text as it was typed, so it is left in its prompt. Look with forkmux checkout ${refOf(node)}.`,
  );
