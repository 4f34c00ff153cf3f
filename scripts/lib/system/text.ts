/** Quotes text so that a POSIX shell reads it as one word. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export const shellLine = (argv: string[]): string => argv.map(shellQuote).join(' ');

/** Drops what a terminal would obey rather than show. Tabs and line breaks stay. */
export function harmless(text: string): string {
  return text.replace(
    /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    '',
  );
}

/** At most `length` characters, cut between graphemes, with an ellipsis where text was cut. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  // The segmenter takes a third of a Node start to load, and two plain characters can be parted.
  if (/^[ -~]{2}$/.test(text.slice(length - 2, length))) return `${text.slice(0, length - 1)}…`;
  const end = new Intl.Segmenter().segment(text.slice(0, length + 16)).containing(length - 1);
  return `${text.slice(0, end?.index ?? 0)}…`;
}

/** Text from anywhere as one short, harmless line. */
export function oneLine(text: string, length = 80): string {
  return clip(harmless(text).replace(/\s+/g, ' ').trim(), length);
}

export const plural = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

const FILES_ROOM = 600;

/** As many paths as fit on a few lines. */
export function listOf(paths: string[]): string {
  let room = FILES_ROOM;
  const shown = paths
    .slice(0, 100)
    .map((path) => oneLine(path, 200))
    .filter((path) => (room -= path.length + 2) > 0);
  const more = paths.length - shown.length;
  return shown.join(', ') + (more > 0 ? ` and ${more} more` : '');
}
