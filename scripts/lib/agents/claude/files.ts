import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, unlessMissing } from '../../system/files.ts';
import { claudeHome } from '../../system/paths.ts';
import type { ListedTranscript } from '../agent.ts';

const LONGEST_NAME = 200;

/** Starts the id under which a seed is filed for the moment in which its fork starts. */
export const FILED_SEED = '5eed5eed';

export const claudeProgram = (): string => process.env.FORKMUX_CLAUDE || 'claude';
export const projectsFolder = (): string => join(claudeHome(), 'projects');

/** Where Claude Code keeps the conversations held in `cwd`. The name cannot be decoded. */
export function projectFolder(cwd: string): string {
  const path = unlessMissing(() => realpathSync(cwd)) ?? cwd;
  const name = path.replace(/[^A-Za-z0-9]/g, '-');
  if (name.length <= LONGEST_NAME) return join(projectsFolder(), name);
  let hash = 0;
  for (let at = 0; at < path.length; at++) hash = (hash * 31 + path.charCodeAt(at)) | 0;
  return join(projectsFolder(), `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`);
}

/** A conversation's file, looked for first where `cwd` says that it should be. */
export function transcriptPath(id: string, cwd?: string): string | undefined {
  const expected = cwd && join(projectFolder(cwd), `${id}.jsonl`);
  if (expected && existsSync(expected)) return expected;
  return projectFolders()
    .map((folder) => join(folder, `${id}.jsonl`))
    .find((path) => existsSync(path));
}

/**
 * The conversations in these project folders. Older clients kept subagents' logs beside them, and
 * macOS leaves `._` files on other systems' disks. An id names a folder of ours, so none is `..`.
 */
export function claudeTranscripts(folders: string[] = projectFolders()): ListedTranscript[] {
  return folders.flatMap((folder) => {
    const names = new Set(namesIn(folder));
    return [...names]
      .filter(
        (name) =>
          name.endsWith('.jsonl') && !/^(agent-|\.)/.test(name) && !name.startsWith(FILED_SEED),
      )
      .map((name) => {
        const id = name.slice(0, -6);
        const transcript = { provider: 'claude', id, path: `${folder}/${name}` };
        return names.has(id)
          ? { ...transcript, subagentFolder: `${folder}/${id}/subagents` }
          : transcript;
      });
  });
}

function projectFolders(): string[] {
  const projects = projectsFolder();
  return namesIn(projects).map((name) => join(projects, name));
}
