import { once } from 'node:events';
import fs from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { modelFolder } from '../../support/embedding.ts';
import { testWith } from '../../support/needs.ts';
import { inSandbox } from '../../support/sandbox.ts';
import { writeTalks } from '../vectors/support.ts';

const listen = async (server) => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
};

/**
 * A hub with TLS that redirects to a second host, as the real one does, and a proxy with a password.
 * Both are on loopback, and only the proxy knows where the names that end in .invalid lead.
 */
const withProxy = (run) =>
  inSandbox(async (box) => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.base, name));
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext'.split(' ');
    const names = 'subjectAltName=DNS:hub.invalid,DNS:files.invalid,IP:127.0.0.1';
    await box.exec('openssl', [...request, names, '-keyout', key, '-out', cert], { reject: true });

    const source = await modelFolder();
    const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
    const hub = createServer(tls, ({ url, headers }, response) => {
      if (headers.host === 'hub.invalid')
        return response.writeHead(302, { location: `https://files.invalid${url}` }).end();
      const name = url.match(/\/resolve\/\w+\/(.*)/)?.[1];
      if (name) fs.createReadStream(join(source, name)).pipe(response);
      else response.writeHead(401).end('reached');
    });
    const port = await listen(hub);

    const tunnels = new Set();
    const proxy = createProxy().on('connect', ({ url, headers }, socket) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
        return socket.on('error', () => {}).end('HTTP/1.1 407 Who are you\r\n\r\n');
      tunnels.add(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
    });
    const address = `127.0.0.1:${await listen(proxy)}`;
    Object.assign(box.env, {
      HF_ENDPOINT: 'https://hub.invalid',
      HF_HUB_OFFLINE: '',
      HTTPS_PROXY: `http://me:p%40ss@${address}`,
      NODE_EXTRA_CA_CERTS: cert,
    });
    writeTalks(box);
    await run(box, { tunnels, address, port }).finally(() => {
      for (const server of [hub, proxy]) server.close().closeAllConnections();
    });
  });

const index = (box, env) => box.run(['index', '--all'], { env });

testWith('openssl')(
  'the model comes through HTTPS_PROXY, and a refusal is named without the password',
  withProxy(async (box, { tunnels, address }) => {
    for (const [HTTPS_PROXY, cause] of [
      [`me:secret@${address}`, /Cannot download .*Proxy response \(407\)/],
      ['http://me:secret@', /Cannot download .*HTTPS_PROXY is not a URL/],
    ]) {
      const { stderr } = await index(box, { HTTPS_PROXY });
      assert.match(stderr, cause);
      assert.not.match(stderr, 'secret');
    }
    assert.match((await index(box)).stdout, /Vectors +ready/);
    assert.equal([...tunnels], ['hub.invalid:443', 'files.invalid:443']);
  }),
);

testWith('openssl')(
  'a host in NO_PROXY is reached directly, and an embedding server through the proxy',
  withProxy(async (box, { tunnels, port }) => {
    const direct = await index(box, { HF_ENDPOINT: `https://127.0.0.1:${port}` });
    assert.match(direct.stdout, /Vectors +ready/);
    assert.equal([...tunnels], []);

    const env = { FORKMUX_EMBEDDING_PROVIDER: 'openai', OPENAI_BASE_URL: 'https://files.invalid' };
    assert.match((await index(box, env)).stderr, 'answered 401: reached');
    assert.equal([...tunnels], ['files.invalid:443']);
  }),
);

test.run();
