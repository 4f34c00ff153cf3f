import { findProgram } from '../system/programs.ts';

/** A new machine's apt knows no package until it has fetched its lists. */
const MANAGERS = {
  brew: ['install'],
  'apt-get': ['update -qq', 'install -y'],
  dnf: ['install -y'],
  pacman: ['-S --noconfirm'],
  zypper: ['install -y'],
  apk: ['add'],
};

/** The shell command that installs packages on this system, if we know its package manager. */
export function installCommand(...names: string[]): string | undefined {
  const [manager, steps] = Object.entries(MANAGERS).find(([name]) => findProgram(name)) ?? [];
  const sudo = manager !== 'brew' && process.getuid?.() !== 0 ? 'sudo ' : '';
  return (
    steps && [steps.map((step) => `${sudo}${manager} ${step}`).join(' && '), ...names].join(' ')
  );
}

export const installAdvice = (name: string): string =>
  installCommand(name) ? `Run: ${installCommand(name)}` : `Install ${name}.`;
