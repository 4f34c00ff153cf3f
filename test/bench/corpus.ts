import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJson } from '../../scripts/lib/system/files.ts';

/** The unpacked corpus: `claude/`, `codex/`, `queries.jsonl`, `lines.jsonl` and `repos/*.bundle`. */
export const corpus = process.env.FORKMUX_CORPUS;

/** Where built indexes and the tenfold corpus stay between runs. Without it they are built anew. */
export const keptFolder = (box) => process.env.FORKMUX_BENCH_CACHE ?? join(box.base, 'kept');

/** The variables that point forkmux at these transcripts, with its own files under `state`. */
export const corpusEnv = (transcripts, state) => ({
  CLAUDE_CONFIG_DIR: join(transcripts, 'claude'),
  CODEX_HOME: join(transcripts, 'codex'),
  XDG_CACHE_HOME: join(state, 'cache'),
  XDG_DATA_HOME: join(state, 'data'),
});

export const transcriptsIn = (folder) =>
  ['claude', 'codex'].flatMap((agent) =>
    fs
      .readdirSync(join(folder, agent), { recursive: true })
      .filter((name) => name.endsWith('.jsonl'))
      .map((name) => join(agent, name)),
  );

const rowsIn = (name) =>
  fs
    .readFileSync(join(corpus, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const queries = () => rowsIn('queries.jsonl');
export const labelledLines = () => rowsIn('lines.jsonl');

/** Labels are parted by conversation, since those of one conversation are much alike. */
export const isHeldOut = ({ sessions }) => parseInt(sessions[0].at(-1), 16) % 2 === 1;

/**
 * Writes the corpus with each verbatim query taken out of the conversations that it should find:
 * the command that made the commit, and any line that quotes it. Others still list it.
 */
export function writeWithoutQueries(folder) {
  for (const name of transcriptsIn(corpus)) {
    const starts = queries()
      .filter(({ verbatim, sessions }) => verbatim && sessions.some((id) => name.includes(id)))
      .map(({ query }) =>
        query
          .replace(/ \(#\d+\)$/, '')
          .slice(0, 50)
          .toLowerCase(),
      );
    const has = (text) => starts.some((start) => text.toLowerCase().includes(start));
    const without = (key, value) => {
      if (typeof value !== 'string' || !has(value)) return value;
      if (/^(command|arguments|input)$/.test(key)) return '';
      return value
        .split('\n')
        .filter((line) => !has(line))
        .join('\n');
    };
    const records = fs
      .readFileSync(join(corpus, name), 'utf8')
      .split('\n')
      .flatMap((line) => parseJson(line) ?? []);
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(
      join(folder, name),
      records.map((record) => `${JSON.stringify(record, without)}\n`).join(''),
    );
  }
}

/**
 * Ten times the corpus, indexed by keyword. Gives its folder and the variables for it.
 *
 * Each copy has ids of its own, and about one word in six is spelled in a way of its own, so no
 * text is shared. The other words stay, so a query matches ten times as much as in the corpus.
 */
export async function tenfold(box) {
  const folder = join(keptFolder(box), 'tenfold');
  if (!fs.existsSync(folder)) {
    for (const name of transcriptsIn(corpus)) {
      const text = fs.readFileSync(join(corpus, name), 'latin1');
      for (let copy = 0; copy < 10; copy++) {
        const path = join(`${folder}.part`, withOwnIds(name, copy));
        fs.mkdirSync(dirname(path), { recursive: true });
        fs.writeFileSync(path, withOwnWords(withOwnIds(text, copy), copy), 'latin1');
      }
    }
    fs.renameSync(`${folder}.part`, folder);
  }
  const env = { ...corpusEnv(folder, `${folder}-state`), FORKMUX_ARCHIVE_ENABLED: 'false' };
  await box.json(['index', '--all', '--keyword'], { env });
  return { folder, env };
}

const withOwnIds = (text, copy) =>
  copy ? text.replace(/(-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-)[\da-f]{3}/g, `$1ff${copy}`) : text;

/** Only words between spaces change, which leaves JSON's keys and escapes alone. */
function withOwnWords(text, copy) {
  if (copy === 0) return text;
  const letters = 'abcdefghijklmnopqrstuvwxyz';
  const ends = [0, 1, 2, 3].map((at) => letters[(copy * 7 + at * 5) % 26]).join('');
  return text.replace(new RegExp(`( [a-z]{2}[${ends}][a-z]+)(?= )`, 'g'), `$1${letters[copy]}q`);
}
