import type { Stage } from '../search/vectors/enrich.ts';
import { size } from '../ui/units.ts';
import type { Context } from './command.ts';

const WIDTH = 24;
const LABELS: Record<Stage, string> = {
  reading: 'Reading conversations',
  downloading: 'Downloading the model',
  waiting: 'Waiting for the background worker',
  embedding: 'Making vectors',
};

export interface ProgressBar {
  show(stage: Stage, done: number, total: number): void;
  end(): void;
}

/** A bar on standard error, redrawn in place, and only on a terminal. */
export function indexProgress({ interactive, style }: Context): ProgressBar {
  let shown: { stage?: Stage; at: number } = { at: 0 };
  const draw = (line: string): void => {
    if (interactive && process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
  };
  return {
    show(stage, done, total) {
      if (stage === shown.stage && Date.now() - shown.at < 100) return;
      shown = { stage, at: Date.now() };
      const filled = Math.round(Math.min(done / (total || Infinity), 1) * WIDTH);
      const count =
        stage === 'downloading' ? `${size(done)} of ${size(total)}` : `${done} of ${total}`;
      draw(
        `${style.cyan('█'.repeat(filled))}${style.dim('░'.repeat(WIDTH - filled))} ${LABELS[stage]} ${count}`,
      );
    },
    end() {
      if (shown.stage) draw('');
    },
  };
}
