// The library's index would also load its editor and its Markdown and LaTeX renderers.
export { Input } from '@earendil-works/pi-tui/dist/components/input.js';
export { type KeyId, matchesKey } from '@earendil-works/pi-tui/dist/keys.js';
export { setCapabilities } from '@earendil-works/pi-tui/dist/terminal-image.js';
export { ProcessTerminal } from '@earendil-works/pi-tui/dist/terminal.js';
export { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js';
export type { TuiMouseEvent } from '@earendil-works/pi-tui/dist/tui.js';
export {
  stripTerminalSequences,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui/dist/utils.js';
