import { parseJson } from '../../system/files.ts';
import { asText } from '../jsonl/scan.ts';
import { linesFromEnd } from '../jsonl/tail.ts';

const KEYS = ['customTitle', 'aiTitle', 'lastPrompt'];

/** The client writes these records again every so often, so the file's end has them. */
export function titleIn(path: string): string | undefined {
  let latest: Record<string, unknown> = {};
  for (const line of linesFromEnd(path, 300_000)) {
    if (/^\{"type":"(custom-title|ai-title|last-prompt)"/.test(line))
      latest = { ...parseJson<object>(line), ...latest };
    if (latest.customTitle) break;
  }
  return KEYS.map((key) => asText(latest[key])).find(Boolean);
}
