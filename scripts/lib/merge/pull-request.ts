/** The branch that `land --branch` leaves, and the commands that make a pull request of it. */
import { conclusionOf, type Turn } from '../conversation/model.ts';
import { worktreeAt } from '../git/ledger.ts';
import { repositoryKey } from '../git/repository.ts';

import type { Side } from '../git/sides.ts';
import { idleBranchTip, remoteOf } from '../git/work/commits.ts';
import { saveFile } from '../system/files.ts';
import { dataPath } from '../system/paths.ts';
import { harmless, shellLine } from '../system/text.ts';
import { masked } from './pair.ts';

const MOST_CONCLUSIONS = 8;

/** The commit at which this fork left that branch, if nobody has moved it or has it checked out. */
export async function earlierLanding(
  { root, repository }: Side,
  branch: string | undefined,
): Promise<string | undefined> {
  const { name, commit } = worktreeAt(root)?.branched ?? {};
  if (!commit || name !== branch) return undefined;
  return (await idleBranchTip(repository, name!)) === commit ? commit : undefined;
}

export const pushingAgain = async ({ repository }: Side, branch: string): Promise<string[]> => [
  shellLine(['git', 'push', '--force-with-lease', await remoteOf(repository), branch]),
];

/** The body goes into a file, so that the commands are short and can be pasted. */
export async function publishing(
  { repository, common }: Side,
  branch: string,
  base: string | undefined,
  title: string,
  turns: Turn[],
  dryRun = false,
): Promise<string[]> {
  const body = dataPath('pull-requests', repositoryKey(common), `${encodeURIComponent(branch)}.md`);
  const conclusions = turns.map((turn) => harmless(conclusionOf(turn)).trim()).filter(Boolean);
  if (!dryRun)
    saveFile(body, `${await masked(conclusions.slice(-MOST_CONCLUSIONS).join('\n\n'))}\n`);
  const remote = await remoteOf(repository);
  const target = base ? ['--base', base.replace(`${remote}/`, '')] : [];
  return [
    shellLine(['git', 'push', '--set-upstream', remote, branch]),
    shellLine([
      'gh',
      'pr',
      'create',
      '--head',
      branch,
      ...target,
      '--title',
      title,
      '--body-file',
      body,
    ]),
  ];
}
