import type { Dispatcher } from 'undici';
import { messageOf } from '../../system/errors.ts';

type Request = Pick<RequestInit, 'method' | 'redirect' | 'signal'> & {
  headers?: Record<string, string>;
  body?: string;
};

let dispatcher: Dispatcher | undefined;

/**
 * `fetch`, through a tunnel at HTTPS_PROXY unless NO_PROXY names the host. Plain HTTP goes direct:
 * it is for servers nearby, and a proxy could read it.
 */
export async function request(url: string, init?: Request): Promise<Response> {
  const proxy = process.env.https_proxy || process.env.HTTPS_PROXY;
  if (!proxy || !url.startsWith('https:')) return fetch(url, init);
  const httpsProxy = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so it is not shown.
  if (!URL.canParse(httpsProxy)) throw new Error('HTTPS_PROXY is not a URL');
  const undici = await import('undici');
  dispatcher ??= new undici.EnvHttpProxyAgent({ httpsProxy, httpProxy: '' });
  return (await undici.fetch(url, { ...init, dispatcher })) as unknown as Response;
}

/** `fetch` says only that it failed. The reason is at the end of a chain of causes. */
export function reasonOf(error: unknown): string {
  const { cause } = error as Error;
  return (cause instanceof Error ? reasonOf(cause) : messageOf(error)) || 'the connection failed';
}
