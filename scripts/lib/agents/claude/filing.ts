import { basename, dirname, join } from 'node:path';
import { filesUnder, namesIn } from '../../system/files.ts';
import type { Filing } from '../filing.ts';
import { copyConversation } from './copy.ts';
import { claudeTranscripts, projectFolder, projectsFolder, transcriptPath } from './files.ts';
import { relocation } from './move.ts';

export const filing: Filing = {
  projectOf: projectFolder,
  fileOf: transcriptPath,
  transcriptsUnder: (folder) =>
    claudeTranscripts(
      namesIn(projectsFolder())
        .filter((name) => name.startsWith(nameStart(folder)))
        .map((name) => join(projectsFolder(), name)),
    ),
  isFiledUnder: ({ path }, cwd) => nameStart(basename(dirname(path))) === nameStart(cwd),
  copy: copyConversation,
  relocation,
};

export function memoryFiles(from: string, to: string): [string, string][] {
  const pairs = (source: string, target: string, names: string[]): [string, string][] =>
    names
      .flatMap((name) => [...filesUnder(source, name)])
      .map((name) => [join(source, name), join(target, name)]);
  return [
    ...pairs(from, to, ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md', '.claude/rules']),
    ...pairs(projectFolder(from), projectFolder(to), ['memory']),
  ];
}

/** A project folder's name without its hash. Unlike `projectFolder`, this follows no link. */
const nameStart = (path: string): string => path.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200);
