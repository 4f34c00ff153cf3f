import type { Context, Result } from '../cli/command.ts';
import { callerAt, isPaneId } from '../live/caller.ts';
import { loadLiveTree } from '../live/live-tree.ts';
import { findSource } from '../resolve/resolve.ts';
import { messageOf } from '../system/errors.ts';
import { onWarning } from '../system/output.ts';
import { Frame } from './frame.ts';
import { BINDINGS } from './keys.ts';
import { Popup } from './popup.ts';
import { Terminal } from './terminal.ts';

const LOOK_EVERY_MS = 700;
const QUIET_MS = 250;
/** The first preview is drawn before the index is opened. */
const SEARCH_AFTER_MS = 60;

/** Takes over the terminal until the user leaves. */
export async function runPopup(from: string | undefined, context: Context): Promise<Result> {
  const caller = callerAt(context.caller, from);
  const named =
    from === undefined || isPaneId(from)
      ? undefined
      : await findSource(await loadLiveTree(), from, caller);

  const terminal = new Terminal((width, height) => frame.draw(width, height));
  const popup = new Popup({ ...context, caller }, BINDINGS, () => terminal.redraw());
  const { listing, preview } = popup;
  const frame: Frame = new Frame(popup);
  onWarning((text) => popup.warn(text));
  listing.withClosed = Boolean(named?.node?.closed_at);
  await listing.look();
  listing.select(named?.node?.id);

  const hangUp = (): void => popup.leave();
  process.on('SIGHUP', hangUp).on('SIGTERM', hangUp);
  process.stdin.on('end', hangUp).on('error', hangUp);
  process.stdout.on('error', hangUp);
  terminal.start({ key: (key) => popup.press(key), mouse: (mouse) => frame.mouse(mouse) });

  const opening = setTimeout(() => void listing.openSearch(), SEARCH_AFTER_MS);
  const stopLooking = keepLooking(popup);
  const result = await popup.left;
  clearTimeout(opening);
  stopLooking();
  listing.close();
  preview.close();
  terminal.stop();
  process.off('SIGHUP', hangUp).off('SIGTERM', hangUp);
  onWarning(context.note);
  return result;
}

/** Keeps states and the preview live, and gives the function that ends it. */
function keepLooking(popup: Popup): () => void {
  let stopped = false;
  const timer = setTimeout(async () => {
    // On macOS a look runs `ps` several times, which a key would have to wait for.
    if (popup.doing === undefined && Date.now() - popup.pressedAt > QUIET_MS) {
      await popup.listing.look().catch((error: unknown) => popup.warn(messageOf(error)));
      await popup.preview.load();
    }
    if (!stopped) timer.refresh();
  }, LOOK_EVERY_MS);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
