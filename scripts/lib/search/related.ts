import { listHistoryFiles } from '../archive/history-files.ts';
import { loadHistoryFile } from '../archive/load.ts';
import { loadConfig } from '../config/load.ts';
import { ForkmuxError } from '../system/errors.ts';
import { clip } from '../system/text.ts';
import { detect, type Detected, type DetectOptions } from './detect.ts';

const TURNS = 3;
const EACH = 300;

/** The past conversations that are about the same as the last turns of this one. */
export async function detectRelated(id: string, options: DetectOptions = {}): Promise<Detected> {
  const source = listHistoryFiles(loadConfig()).get(id);
  const turns = source
    ? (await loadHistoryFile(source)).conversation.turns.slice(-TURNS).reverse()
    : [];
  const reply = turns[0]?.entries.findLast(({ kind }) => kind === 'assistant');
  const texts = [...turns.map(({ prompt }) => prompt), reply && 'text' in reply ? reply.text : ''];
  const query = texts.map((text) => clip(text, EACH)).join('\n');
  if (!query.trim()) {
    throw new ForkmuxError(
      'no_turns',
      `The conversation ${id} has no turns to search by yet. Give a query.`,
    );
  }
  return detect(query, { ...options, unrelatedTo: id });
}
