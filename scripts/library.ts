/** The commands as functions, for programs. docs/scripting.md describes them. */
import attachCommand from './attach.ts';
import backCommand from './back.ts';
import bisectCommand from './bisect.ts';
import branchFromSnapshotCommand from './branch-from-snapshot.ts';
import branchCommand from './branch.ts';
import checkoutCommand from './checkout.ts';
import compareCommand from './compare.ts';
import configCommand from './config.ts';
import copyCommand from './copy.ts';
import detectCommand from './detect.ts';
import diffCommand from './diff.ts';
import doctorCommand from './doctor.ts';
import exploreCommand from './explore.ts';
import exportCommand from './export.ts';
import forgetCommand from './forget.ts';
import gcCommand from './gc.ts';
import historyCommand from './history.ts';
import indexCommand from './index.ts';
import installCommand from './install.ts';
import landCommand from './land.ts';
import { operation } from './lib/cli/library.ts';
import type { Hit } from './lib/search/query/rank.ts';
import type { NodeView } from './lib/tree/node.ts';
import listCommand from './list.ts';
import logCommand from './log.ts';
import mergeCommand from './merge.ts';
import moveCommand from './move.ts';
import newCommand from './new.ts';
import nextCommand from './next.ts';
import offCommand from './off.ts';
import parentCommand from './parent.ts';
import pickCommand from './pick.ts';
import queueCommand from './queue.ts';
import readCommand from './read.ts';
import renameCommand from './rename.ts';
import resolveCommand from './resolve.ts';
import restoreCommand from './restore.ts';
import rewindCommand from './rewind.ts';
import sendCommand from './send.ts';
import sessionsCommand from './sessions.ts';
import snapshotCommand from './snapshot.ts';
import snapshotsCommand from './snapshots.ts';
import statusCommand from './status.ts';
import syncCommand from './sync.ts';
import thatCommand from './that.ts';
import thisCommand from './this.ts';
import toCommand from './to.ts';
import uninstallCommand from './uninstall.ts';
import waitCommand from './wait.ts';
import whyCommand from './why.ts';

export { ForkmuxError } from './lib/system/errors.ts';
export type { Hit, NodeView };
export type { CallOptions } from './lib/cli/library.ts';

export const that = operation('that', thatCommand);
export const branch = operation('branch', branchCommand);
export const branchFromSnapshot = operation('branch-from-snapshot', branchFromSnapshotCommand);

export const rename = operation('rename', renameCommand);
export const off = operation('off', offCommand);
export const queue = operation('queue', queueCommand);
export const checkout = operation('checkout', checkoutCommand);
export const parent = operation('parent', parentCommand);
export const next = operation('next', nextCommand);
export const restore = operation('restore', restoreCommand);
export const snapshot = operation('snapshot', snapshotCommand);
export const snapshots = operation('snapshots', snapshotsCommand);
export const log = operation('log', logCommand);
export const rewind = operation('rewind', rewindCommand);
export const bisect = operation('bisect', bisectCommand);
export const diff = operation('diff', diffCommand);
export const merge = operation('merge', mergeCommand);
export const sync = operation('sync', syncCommand);
export const land = operation('land', landCommand);
export const pick = operation('pick', pickCommand);
export const gc = operation('gc', gcCommand);
export const explore = operation('explore', exploreCommand);
export const compare = operation('compare', compareCommand);
export const send = operation('send', sendCommand);
export const wait = operation('wait', waitCommand);
export const detect = operation('detect', detectCommand);
export const why = operation('why', whyCommand);
export const read = operation('read', readCommand);
export const to = operation('to', toCommand);
export const back = operation('back', backCommand);
export const index = operation('index', indexCommand);
export const list = operation('list', listCommand);
export const status = operation('status', statusCommand);
export const forget = operation('forget', forgetCommand);
export const copy = operation('copy', copyCommand);
export const move = operation('move', moveCommand);
export const sessions = operation('sessions', sessionsCommand);
export const resolve = operation('resolve', resolveCommand);
export const history = operation('history', historyCommand);
export const attach = operation('attach', attachCommand);
export const config = operation('config', configCommand);
export const doctor = operation('doctor', doctorCommand);
export const install = operation('install', installCommand);
export const uninstall = operation('uninstall', uninstallCommand);

// These names are reserved words.
const newConversation = operation('new', newCommand);
const forkThis = operation('this', thisCommand);
const exportConversation = operation('export', exportCommand);
export { exportConversation, exportConversation as export, forkThis, forkThis as this };
export { newConversation, newConversation as new };

export const search = detect;
export const tree = queue;

/** smart-fork's search. */
export class ForkDetector {
  /** There is nothing to prepare: each search picks up what is new. */
  async initialize(): Promise<void> {}

  async findRelevantSessions({
    text,
    limit,
  }: {
    text: string;
    limit?: number;
  }): Promise<{ session: Hit; score: number }[]> {
    const hits = await detect({ query: text, limit });
    return hits.map((session) => ({ session, score: session.score }));
  }
}

/** smart-fork's way to a past conversation. */
export class SessionManager {
  forkToSession(id: string): Promise<NodeView> {
    return to({ id });
  }
}
