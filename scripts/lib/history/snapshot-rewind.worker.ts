import { followRewind } from './snapshot.ts';

export const main = ([id, transcript]: string[]): Promise<void> => followRewind(id!, transcript!);
