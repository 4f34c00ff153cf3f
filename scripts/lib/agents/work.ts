/** What one tool call did. Paths are absolute, or start from the folder that the call ran in. */
export interface Work {
  patches: Patch[];
  commands: { script: string; folder?: string }[];
}

/** A change to one file. One that only removes or renames it has no hunks. */
export interface Patch {
  path: string;
  /** Lines as in a unified diff: each starts with `+`, `-` or a space. */
  hunks: string[][];
  /** What was there before is not known, so a line marked `+` may be an old one. */
  isBlind?: boolean;
}

export const NO_WORK: Work = { patches: [], commands: [] };

export const marked = (sign: '+' | '-', text: string): string[] =>
  text.split('\n').map((line) => sign + line);

export const wholeFile = (path: string, text: string): Patch => ({
  path,
  hunks: [marked('+', text)],
  isBlind: true,
});
