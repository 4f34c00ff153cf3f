import { defineCommand } from './lib/cli/command.ts';
import { shown } from './lib/cli/folders.ts';
import { type FolderSession, sessions } from './lib/navigate/sessions.ts';
import { realPath } from './lib/system/files.ts';
import { shortPath, userPath } from './lib/system/paths.ts';
import { oneLine } from './lib/system/text.ts';
import { agentRemark, shortId } from './lib/ui/agents.ts';
import type { Style } from './lib/ui/style.ts';
import { table } from './lib/ui/table.ts';
import { age, size } from './lib/ui/units.ts';

export default defineCommand<{ dir?: string }, FolderSession[]>({
  summary: "List a folder's conversations",
  details:
    'Those of Claude Code and of Codex, newest first, with size and title. In a repository, those of all its worktrees.',
  group: 'Carry',
  quotes: true,
  slash: 'sessions',
  immediate: true,
  arguments: [
    { usage: '[dir]', description: 'the folder, if not this one', text: true, complete: 'folder' },
  ],
  examples: ['forkmux sessions', 'forkmux sessions ~/code/api --json'],
  async run(input, { caller }) {
    const found = await sessions(input, caller);
    const folder = userPath(input.dir ?? '.', caller.cwd);
    const none = `No conversation is held in ${shown(folder)}.`;
    return {
      json: found,
      text: (style) =>
        found.length > 0 ? table(found.map((each) => row(each, realPath(folder), style))) : none,
    };
  },
});

function row(session: FolderSession, here: string, style: Style): string[] {
  const { id, provider, name, title, updated_at, bytes, open, current } = session;
  const elsewhere = session.cwd !== here && `in ${shortPath(session.cwd)}`;
  const remarks = [
    name,
    agentRemark(provider),
    elsewhere,
    current ? 'you are here' : open && 'open',
  ];
  const remark = oneLine(remarks.filter(Boolean).join(', '));
  return [
    style.cyan(shortId({ id: oneLine(id), provider })),
    `${age(updated_at)} ago`,
    size(bytes),
    (title ? oneLine(title, 60) : style.dim('nothing said')) +
      (remark && style.dim(` (${remark})`)),
  ];
}
