import { execa } from 'execa';
import { installCommand } from '../lib/setup/system-packages.ts';
import { findProgram } from '../lib/system/programs.ts';
import { askYes } from '../lib/ui/questions.ts';

/** The programs whose packages have another name. */
const PACKAGES: Record<string, string> = { ps: 'procps' };

/**
 * Offers to install the programs that the tests or the demo lack, and gives those that still do.
 * With no terminal, as in CI, nobody can be asked, so it installs them if that takes no password.
 */
export async function provide(programs: string[]): Promise<string[]> {
  const missing = (): string[] => programs.filter((program) => !findProgram(program));
  if (missing().length === 0) return [];
  const command = installCommand(...missing().map((program) => PACKAGES[program] ?? program));
  const lack = `Missing: ${missing().join(', ')}.`;
  if (command && (await mayRun(command, lack))) {
    console.error(`${lack} Running: ${command}`);
    const env = process.stdin.isTTY ? {} : { DEBIAN_FRONTEND: 'noninteractive' };
    await execa(command, { shell: true, stdio: 'inherit', reject: false, env });
  }
  if (missing().length > 0) console.error(command ? `${lack} To install, run: ${command}` : lack);
  return missing();
}

async function mayRun(command: string, lack: string): Promise<boolean> {
  if (process.stdin.isTTY) return askYes(`${lack} Run ${command}?`).catch(() => process.exit(130));
  if (!command.startsWith('sudo ')) return true;
  return !(await execa('sudo', ['-n', 'true'], { reject: false })).failed;
}
