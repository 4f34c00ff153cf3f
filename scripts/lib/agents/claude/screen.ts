const MODES: Record<string, string> = {
  'manual mode': 'default',
  'accept edits': 'acceptEdits',
  'plan mode': 'plan',
  'auto mode': 'auto',
  'bypass permissions': 'bypassPermissions',
  "don't ask": 'dontAsk',
};

/** The permission mode under the prompt. Shift+Tab changes it and writes that nowhere else. */
export function modeOn(screen: string): string | undefined {
  const footer = footerOf(screen) ?? '';
  const label = footer.match(/^ *(?:-- \w+ -- +)?(?:⏸|⏵⏵) (.+?) on\b/m)?.[1];
  if (label) return MODES[label];
  // Older clients have no label for the default mode.
  return footer.includes('? for shortcuts') ? 'default' : undefined;
}

export const promptOn = (screen: string): boolean => footerOf(screen) !== undefined;

export function dialogOn(screen: string): string | undefined {
  if (promptOn(screen) || !/enter to (confirm|continue)|^ *❯ \d\./im.test(screen)) return undefined;
  return /\btrust\b/i.test(screen) ? 'trust this folder?' : 'dialog open';
}

/** What the user has typed at the prompt. Of a long text, the part that is in sight. */
export function draftOn(screen: string): string | undefined {
  const { top, box } = partsOf(screen) ?? {};
  const isScrolled = /↑ \d+ more/.test(top ?? '');
  if (!box || !(isScrolled || /^[❯!>]/.test(box))) return undefined;
  return box.replace(/^[❯>]/, '').trim();
}

/** What is below the prompt's box, where no text of the conversation can be. */
function footerOf(screen: string): string | undefined {
  const parts = partsOf(screen);
  return parts && /^[❯!>]/.test(parts.box) ? parts.footer : undefined;
}

/** The screen, cut at its last two rules. */
function partsOf(screen: string): { top: string; box: string; footer: string } | undefined {
  const lines = screen.split('\n');
  const bottom = lines.findLastIndex((line) => line.startsWith('──'));
  const top = lines.findLastIndex((line, at) => at < bottom && /^─|^(?!❯| {2}).*─ *$/.test(line));
  if (top < 0) return undefined;
  const between = (from: number, to?: number): string => lines.slice(from + 1, to).join('\n');
  return { top: lines[top]!, box: between(top, bottom), footer: between(bottom) };
}
