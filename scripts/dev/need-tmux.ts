import { findProgram } from '../lib/system/programs.ts';
import { offerTmux } from '../lib/ui/questions.ts';

await offerTmux(Boolean(process.stdin.isTTY), console.error);
process.exitCode = findProgram('tmux') ? 0 : 1;
