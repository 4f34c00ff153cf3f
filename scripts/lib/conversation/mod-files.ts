import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Mail, Report } from '../../../mod/protocol.ts';
import { namesIn, readLiveJson, replaceFile, unlessMissing } from '../system/files.ts';
import { cachePath } from '../system/paths.ts';
import { processes } from '../system/processes.ts';
import { newId } from '../system/store.ts';

const clientPath = (name: string | number): string => cachePath('clients', String(name));

/** What the mod in this process has said of its conversation. Undefined if none runs there. */
export function readReport(pid: number, startedAt: number): Report | undefined {
  const report = readLiveJson<Report>(clientPath(`${pid}.json`));
  // The mod starts a moment before or after its client notes its own start.
  return report && report.at > startedAt - 10_000 ? report : undefined;
}

/** Leaves mail for the mod in a running client. */
export function mailTo(pid: number, mail: Mail): { isWaiting(): boolean; withdraw(): boolean } {
  const path = join(clientPath(pid), `${newId()}.json`);
  replaceFile(path, JSON.stringify(mail));
  return {
    isWaiting: () => existsSync(path),
    withdraw: () => unlessMissing(() => (rmSync(path), true)) ?? false,
  };
}

export function clearDeadClients(): void {
  for (const name of namesIn(cachePath('clients'))) {
    if (!processes.info(parseInt(name))) rmSync(clientPath(name), { recursive: true, force: true });
  }
}

/** The exact variables of a running client, from its mod, through a private socket. */
export async function askForEnvironment(pid: number): Promise<Record<string, string> | undefined> {
  const [{ createServer }, { json }] = await Promise.all([
    import('node:net'),
    import('node:stream/consumers'),
  ]);
  const path = clientPath(`${process.pid}.sock`);
  const server = createServer();
  const mail = mailTo(pid, { environmentTo: path });
  return new Promise<Record<string, string> | undefined>((answer) => {
    server.on('connection', (socket) =>
      json(socket).then(
        (env) => answer(env as Record<string, string>),
        () => answer(undefined),
      ),
    );
    server.on('error', () => answer(undefined)).listen(path);
    setTimeout(() => answer(undefined), 5000).unref();
  }).finally(() => {
    mail.withdraw();
    server.close();
  });
}

export async function sendEnvironment(to: string): Promise<void> {
  const { connect } = await import('node:net');
  // Whoever asked may have given up.
  await new Promise((done) =>
    connect(to).on('error', done).on('close', done).end(JSON.stringify(process.env)),
  );
}
