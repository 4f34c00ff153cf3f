import type { Elements, EngineInterface, RenderElement } from 'claude-code';
import type { Choice, Line, Reply, Span } from './protocol.ts';

type Parts = Pick<Elements['terminal'], 'Box' | 'Text' | 'Button'>;
type Run = (line: string) => unknown;

export const PANE = 'forks';
/** Older answers have long scrolled away, and are let go. */
const KEPT_ANSWERS = 200;

const answers = new Map<string, Reply & { typed: string }>();
let count = 0;
let offered: Choice[] = [];
let tree: Reply = {};

export async function showAnswer($: EngineInterface, typed: string, reply: Reply): Promise<void> {
  const id = `answer-${Date.now()}-${++count}`;
  answers.set(id, { ...reply, typed });
  if (answers.size > KEPT_ANSWERS) answers.delete(answers.keys().next().value!);
  offer($, reply.choices ?? []);
  await $.ui.place({ id });
}

export function offer($: EngineInterface, choices: Choice[]): void {
  if (choices.length + offered.length > 0) $.ui.invalidate('ui.render');
  offered = choices;
}

export async function showPane($: EngineInterface, reply: Reply, open: boolean): Promise<void> {
  tree = reply;
  $.ui.invalidate('ui.render');
  if (open) await $.ui.open({ id: PANE, title: 'Forks', columns: 48 });
}

export function drawAnswer(parts: Parts, id: string): RenderElement | undefined {
  const { Box, Text } = parts;
  const answer = answers.get(id);
  if (!answer) return undefined;
  const { typed, failed, lines = [] } = answer;
  return (
    <Box flexDirection="column" marginTop={1}>
      <Text dimColor maxLines={3}>{`❯ ${typed}`}</Text>
      <Box>
        <Box flexShrink={0}>
          <Text color={failed ? 'red' : 'gray'}>{failed ? '  ✗ ' : '  ⎿ '}</Text>
        </Box>
        <Box flexDirection="column" flexShrink={1}>
          {lines.map((line) => drawLine(parts, line, failed))}
        </Box>
      </Box>
    </Box>
  );
}

/** What the last answer lets the user choose, above the prompt. */
export function drawOffer(parts: Parts, run: Run): RenderElement | undefined {
  return offered.length > 0 ? drawChoices(parts, offered, run) : undefined;
}

export function drawPane(parts: Parts, run: Run): RenderElement {
  const { Box } = parts;
  const { choices = [], lines = [], failed } = tree;
  if (choices.length > 0) return drawChoices(parts, choices, run);
  return <Box flexDirection="column">{lines.map((line) => drawLine(parts, line, failed))}</Box>;
}

function drawChoices(parts: Parts, choices: Choice[], run: Run): RenderElement {
  const { Box, Text, Button } = parts;
  const first = choices[0]?.actions[0]?.line;
  return (
    <Box flexDirection="column">
      {choices.map(({ label, actions }) => (
        <Box columnGap={1}>
          <Box flexShrink={0} columnGap={1}>
            {actions.map(({ label, line }) => (
              <Button
                key={line}
                label={label}
                autoFocus={line === first || undefined}
                onPress={() => void run(line)}
              />
            ))}
          </Box>
          <Text wrap="truncate">{drawSpans(parts, label)}</Text>
        </Box>
      ))}
      <Text dimColor wrap="truncate">
        Click, or ctrl+x tab, then tab and enter
      </Text>
    </Box>
  );
}

function drawLine(parts: Parts, { lead, rest }: Line, failed = false): RenderElement {
  const { Box, Text } = parts;
  return (
    <Box>
      <Box flexShrink={0}>
        <Text>{drawSpans(parts, lead)}</Text>
      </Box>
      <Text color={failed ? 'red' : undefined}>
        {rest.length > 0 ? drawSpans(parts, rest) : ' '}
      </Text>
    </Box>
  );
}

const drawSpans = ({ Text }: Parts, spans: Span[]): RenderElement[] =>
  spans.map(({ text, ...style }) => <Text {...style}>{text}</Text>);
