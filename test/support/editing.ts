import { join } from 'node:path';
import { folderAt, lines, repositoryAt } from './repository.ts';
import { conversation, forkOf, nodeNamed } from './scene.ts';

export const ACCEPT_EDITS = ['--permission-mode', 'acceptEdits'];

/** A repository with uncommitted work, and Claude Code in it, free to edit. */
export async function projectScene(box, { subfolder = '', args = [] } = {}) {
  const repo = repositoryAt(box.project, { 'src/app.js': lines(), '.gitignore': '.env\n' });
  repo.write({ 'draft.txt': 'not committed' });
  const parent = await conversation(box, {
    args: [...ACCEPT_EDITS, ...args],
    cwd: repo.path(subfolder),
  });
  return { repo, parent };
}

/** A fork in a worktree: its pane, its node and its folder. */
export async function worktreeFork(box, parent, name, ...args) {
  const pane = await forkOf(box, parent, name, '--worktree', ...args);
  const node = await nodeNamed(box, name);
  return { pane, node, folder: folderAt(folderAt(node.cwd).git('rev-parse', '--show-toplevel')) };
}

/** A turn in which Claude Code's own tools write a file. Gives the last request of it. */
export function write(box, pane, prompt, folder, path, content, reply = `wrote ${path}`) {
  const file_path = join(folder.root, path);
  const read = folder.read(path) === null ? [] : [{ tool: 'Read', input: { file_path } }];
  box.model.on(
    new RegExp(prompt),
    ...read,
    { tool: 'Write', input: { file_path, content } },
    reply,
  );
  return pane.ask(prompt);
}
