import stringWidth from 'string-width';

const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const INK = '#d8dee9';
const PAPER = '#171a21';
const BASIC = ['#171a21', '#ef7b85', '#8fcf8a', '#ecc875', '#7aa8f0', '#c79bf0', '#6ccbdc', INK];

/** The middle of a cell is joined to these edges. Fonts leave gaps in box-drawing characters. */
const STROKES = {
  '─': 'lr',
  '│': 'ud',
  '┌': 'rd',
  '┐': 'ld',
  '└': 'ur',
  '⎿': 'ur',
  '┘': 'ul',
  '├': 'udr',
  '┬': 'lrd',
  '┴': 'lru',
  '╌': 'lr',
  '┃': 'ud',
};
/** The quarters of a cell that each block fills: 1 and 2 above, 4 and 8 below. */
const BLOCKS = {
  '▘': 1,
  '▝': 2,
  '▀': 3,
  '▖': 4,
  '▌': 5,
  '▛': 7,
  '▗': 8,
  '▐': 10,
  '▜': 11,
  '▄': 12,
  '▙': 13,
  '▟': 14,
  '█': 15,
};

/** Draws what `tmux capture-pane -e` printed. Each word is placed by itself, so any font lines up. */
export function svgOf(capture, [columns, rows], description) {
  const [width, height] = [columns * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN].map(
    round,
  );
  const runs = runsOf(capture);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img" font-size="14" font-family="ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace">`,
    `<title>${escaped(description)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${PAPER}"/>`,
    ...runs.map(background),
    ...runs.map(foreground),
    '</svg>\n',
  ]
    .filter(Boolean)
    .join('\n');
}

/** Words, gaps, rules and single symbols, each with its place and its style. */
function runsOf(capture) {
  let style = {};
  return capture.split('\n').flatMap((line, row) => {
    let column = 0;
    return [...line.matchAll(/\x1b\[([\d;:]*)m|[!-~]+| +|─+|\P{M}\p{M}*/gu)].flatMap(
      ([text, codes]) => {
        if (codes !== undefined) {
          style = styled(style, codes.split(';').map(Number));
          return [];
        }
        const cells = stringWidth(text);
        const [x, y] = [MARGIN + column * CELL.width, MARGIN + row * CELL.height];
        column += cells;
        const { ink = INK, paper, reverse } = style;
        const colours = reverse ? { ink: paper ?? PAPER, paper: ink } : { ink, paper };
        return { ...style, ...colours, text, x, y, width: cells * CELL.width };
      },
    );
  });
}

function styled(before, codes) {
  let style = { ...before };
  while (codes.length > 0) {
    const code = codes.shift();
    const part = (code >= 40 && code < 50) || code >= 100 ? 'paper' : 'ink';
    if (code === 0) style = {};
    else if (code < 30) style[{ 1: 'bold', 2: 'dim', 7: 'reverse' }[code]] = true;
    else if (code % 10 === 9) style[part] = undefined;
    else if (code % 10 < 8) style[part] = BASIC[code % 10];
    else style[part] = codes.shift() === 5 ? indexed(codes.shift()) : `rgb(${codes.splice(0, 3)})`;
  }
  return style;
}

function indexed(number) {
  if (number < 16) return BASIC[number % 8];
  if (number >= 232) return `rgb(${Array(3).fill(8 + 10 * (number - 232))})`;
  const levels = [36, 6, 1].map((step) => Math.floor((number - 16) / step) % 6);
  return `rgb(${levels.map((level) => level && 55 + 40 * level)})`;
}

const background = ({ paper, x, y, width }) => paper && rectangle(x, y, width, CELL.height, paper);

function foreground({ text, x, y, width, ink, bold, dim }) {
  if (!text.trim()) return '';
  const faint = dim ? ' opacity=".55"' : '';
  const [across, down] = [width / 2, CELL.height / 2];
  if (BLOCKS[text]) {
    return [0, 1, 2, 3]
      .filter((quarter) => BLOCKS[text] & (1 << quarter))
      .map((quarter) =>
        rectangle(x + (quarter % 2) * across, y + (quarter >> 1) * down, across, down, ink),
      )
      .join('');
  }
  if (STROKES[text[0]]) {
    const arms = { l: `h${round(-across)}`, r: `h${round(across)}`, u: `v${-down}`, d: `v${down}` };
    const path = [...STROKES[text[0]]].map(
      (arm) => `M${round(x + across)} ${y + down}${arms[arm]}`,
    );
    return `<path d="${path.join('')}" stroke="${ink}"${text === '┃' ? ' stroke-width="2"' : ''}${faint}/>`;
  }
  // Few fonts have this one.
  if (text === '⏵') return `<path d="M${round(x + 1)} ${y + 5}l6 4l-6 4z" fill="${ink}"/>`;
  const weight = bold ? ' font-weight="bold"' : '';
  return `<text x="${round(x)}" y="${y + 13.5}" fill="${ink}"${weight}${faint}>${escaped(text)}</text>`;
}

const rectangle = (x, y, width, height, fill) =>
  `<rect x="${round(x)}" y="${y}" width="${round(width)}" height="${height}" fill="${fill}" shape-rendering="crispEdges"/>`;

const round = (number) => Math.round(number * 10) / 10;

const escaped = (text) => text.replace(/[<>&]/g, (letter) => `&#${letter.charCodeAt(0)};`);
