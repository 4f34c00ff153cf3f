import { type Context, defineCommand, type Result } from './lib/cli/command.ts';
import { indexProgress } from './lib/cli/index-progress.ts';
import { FROM } from './lib/cli/options.ts';
import { loadConfig } from './lib/config/load.ts';
import { findId } from './lib/resolve/resolve.ts';
import { modelName, needsDownload } from './lib/search/embed/embedder.ts';
import { hubAddress } from './lib/search/embed/models.ts';
import { type Health, searchHealth } from './lib/search/health.ts';
import { importConversation, indexConversation } from './lib/search/label.ts';
import { maintain } from './lib/search/maintain.ts';
import type { Listed } from './lib/search/store/rows.ts';
import { UsageError } from './lib/system/errors.ts';
import { userPath } from './lib/system/paths.ts';
import { oneLine, plural } from './lib/system/text.ts';
import { startWorker } from './lib/system/workers.ts';
import { healthText } from './lib/ui/health.ts';

export interface IndexInput {
  all?: boolean;
  keyword?: boolean;
  summary?: string;
  tags?: string;
  conversation?: string;
  project?: string;
  from?: string;
}

export type Indexed = Health & { changed: number };

export default defineCommand<IndexInput, Listed | Indexed>({
  summary: 'Summarise and tag this conversation, or index them all',
  details:
    'Nothing has to be indexed by hand: that happens after turns and before queries. Outside a conversation, plain index is index --all.',
  group: 'Find',
  slash: 'index-session',
  options: [
    { flags: '-a, --all', description: 'index every conversation, in the foreground' },
    { flags: '--keyword', description: 'leave vectors out' },
    { flags: '-s, --summary <text>', description: 'what to call it and find it by' },
    { flags: '-t, --tags <a,b>', description: 'tags to find it by' },
    {
      flags: '--conversation <file>',
      description: "add a JSON file of smart-fork's turns",
      complete: 'file',
    },
    {
      flags: '-p, --project <folder>',
      description: "that file's project (this folder)",
      complete: 'folder',
    },
    FROM,
  ],
  examples: [
    'forkmux index --all',
    'forkmux index --summary "JWT refresh race" --tags auth,bug',
    'forkmux index --conversation turns.json',
  ],
  async run(input, context) {
    const { caller } = context;
    const { all, keyword, summary, conversation, project, from } = input;
    const isAboutOne = [summary, input.tags, conversation, from].some(
      (value) => value !== undefined,
    );
    if (all && isAboutOne) {
      throw new UsageError(
        '--all is for every conversation, and --summary, --tags, --conversation and --from for one. Drop either.',
      );
    }
    if (project !== undefined && conversation === undefined) {
      throw new UsageError(
        '--project says where a --conversation file belongs. Give both, or neither.',
      );
    }
    if (all || !(isAboutOne || caller.conversation)) return indexAll(keyword, context);

    const tags = input.tags
      ?.split(/[,;，、]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
    const labels = { summary: summary?.trim(), tags: tags && [...new Set(tags)] };
    const listed =
      conversation === undefined
        ? await indexConversation(await findId(from, caller), labels)
        : await importConversation(userPath(conversation, caller.cwd), {
            ...labels,
            cwd: userPath(project ?? '.', caller.cwd),
          });
    if (!keyword) startWorker('index');
    const tagged = listed.tags.length > 0 ? `, tagged ${oneLine(listed.tags.join(', '))}` : '';
    return {
      json: listed,
      text: (style) =>
        `Indexed ${style.bold(listed.title)}: ${plural(listed.turns, 'turn')}${tagged}.\n${style.dim(listed.id)}`,
    };
  },
});

async function indexAll(keyword: boolean | undefined, context: Context): Promise<Result<Indexed>> {
  const { embedding } = loadConfig();
  if (!keyword && needsDownload(embedding)) {
    context.note(
      `Downloading the model ${modelName(embedding)} from ${hubAddress()}. This happens once.`,
    );
  }
  // The agent waits for a hook, and vectors can take minutes.
  const isDeferred = context.caller.inHook && !keyword;
  const { show: onProgress, end } = indexProgress(context);
  const changed = await maintain({
    keyword: keyword || isDeferred,
    download: true,
    foreground: true,
    onProgress,
  }).finally(end);
  if (isDeferred) startWorker('index', ['--download', '--for', context.caller.conversation!.id]);
  const health = await searchHealth();
  return {
    json: { changed, ...health },
    text: (style) =>
      `${plural(changed, 'conversation')} new or changed.\n${healthText(health, style, { isUnderWay: isDeferred })}`,
  };
}
