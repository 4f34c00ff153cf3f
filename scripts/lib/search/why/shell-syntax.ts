/** One program of a shell script, with its quotes taken off. Nothing is expanded. */
export interface ShellCommand {
  words: string[];
  /** Its here-document. */
  input?: string;
  /** The file that its standard output goes to. */
  output?: { path: string; appends: boolean };
  /** The command whose output it reads. */
  piped?: ShellCommand;
}

const HERE = /(?<!<)<<-? *['"\\]?([\w-]+)['"]?(.*)\n([^]*?)^\t*\1$/gm;
const QUOTED = /'[^']*'|"[^"\\]*(?:\\[^][^"\\]*)*"|\\[^]/g;
const TOKEN = new RegExp(
  `#.*|[\\d&]?>[>&|]?|\\|\\||[;|&\\n()]|(?:${QUOTED.source}|[^\\s;|&()<>'"\\\\]+)+`,
  'g',
);
/** Stands in the script for a here-document. */
const HELD = /\0(\d+)\0/;

/** The commands of a script in order, whatever joins them. */
export function commandsIn(script: string): ShellCommand[] {
  const documents: string[] = [];
  const tokens = script
    .replaceAll('\0', '')
    .replace(
      HERE,
      (_, __, rest: string, body: string) => ` \0${documents.push(body) - 1}\0 ${rest}`,
    )
    .matchAll(TOKEN);

  const commands: ShellCommand[] = [{ words: [] }];
  let redirect: string | undefined;
  for (const [token] of tokens) {
    const command = commands.at(-1)!;
    const held = HELD.exec(token);
    if (token.startsWith('#') || token === '\\\n') continue;
    if (/^([;|&\n()]|\|\|)$/.test(token)) {
      commands.push({ words: [], piped: token === '|' ? command : undefined });
    } else if (/^[\d&]?>/.test(token)) {
      redirect = token;
    } else if (redirect) {
      if (/^1?>[>|]?$/.test(redirect))
        command.output = { path: unquoted(token), appends: redirect.endsWith('>>') };
      redirect = undefined;
    } else if (held?.[0] === token) {
      command.input = documents[Number(held[1])];
    } else {
      // Inside a word it is `"$(cat <<EOF …)"`.
      command.words.push(held ? (documents[Number(held[1])] ?? '') : unquoted(token));
    }
  }
  return commands.filter(({ words }) => words.length > 0);
}

const unquoted = (word: string): string =>
  word.replace(QUOTED, (part) => {
    if (part.startsWith('\\')) return part.slice(1);
    return part.startsWith("'")
      ? part.slice(1, -1)
      : part.slice(1, -1).replace(/\\([$`"\\])/g, '$1');
  });
