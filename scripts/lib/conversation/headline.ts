import { ATTACHMENT, type Turn } from './model.ts';

/** The name of a conversation that was given none. */
export interface Headline {
  text: string;
  turn: number;
}

const FILLER =
  /^(hi|hey|hello|there|ok|okay|yes|yeah|yep|no|please|thanks|thank|you|sure|go|on|ahead|do|it|this|that|continue|proceed|done|context|summary|plan|task)$/i;
/** Marks of Markdown, commands and labels, which come before the words of a line. */
const LEAD =
  /^(?:[\s#>*•-]+|\d+[.)] |[/$][\w:-]+(?=\s|$)|<\/?[\w-]+>|\[Image #\d+\]|(?:plan|task|goal):)+/i;
/** An editor puts its open files before what was typed, which it heads like this. */
const TYPED = /^#+ My request\b.*:$/m;

const UNFINISHED = /(\b(an?|and|at|for|in|of|the|to|with)|,)$/;

/** The first line of a prompt that says something. */
export function headlineOf(turns: Pick<Turn, 'number' | 'prompt'>[]): Headline | undefined {
  for (const { number, prompt } of turns) {
    const text = prompt.startsWith('!') ? undefined : tellingLine(prompt);
    if (text) return { text, turn: number };
  }
  return undefined;
}

export function tellingLine(text: string): string | undefined {
  const lines = text
    .split(TYPED)
    .at(-1)!
    .trim()
    .split(/[\r\n]+/, 50);
  const plain = lines.map((line) =>
    line.slice(0, 1000).replace(LEAD, '').replaceAll('**', '').trim(),
  );
  const first = plain.findIndex((line, at) => {
    const words = line.replace(/\S+:\/\/\S+/g, '').match(/\p{L}[\p{L}\p{N}'_-]*/gu) ?? [];
    // "Implement the following plan:" only announces what comes next.
    const isLeadIn = /[:：]$/.test(line) && words.length <= 6 && at < lines.length - 1;
    if (isLeadIn || line === ATTACHMENT || line.startsWith('```')) return false;
    return words.some((word) => !FILLER.test(word));
  });
  return UNFINISHED.test(plain[first] ?? '') ? plain.slice(first).join(' ') : plain[first];
}
