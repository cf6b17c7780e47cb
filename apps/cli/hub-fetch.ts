import type { ConnectionOptions } from 'node:tls';
import type { buildConnector, Dispatcher } from 'undici';

const SOCKS_PORT = 1080;

/** A `fetch` that checks the hub's certificate as `trust` says, and goes through `proxy` if there is one. */
export async function fetchTrusting(trust: ConnectionOptions, proxy?: URL): Promise<typeof fetch> {
  const undici = await import('undici');
  let dispatcher: Dispatcher;
  if (!proxy) {
    dispatcher = new undici.Agent({ connect: trust });
  } else if (proxy.protocol.startsWith('socks')) {
    dispatcher = new undici.Agent({ connect: await socksConnector(proxy, undici.buildConnector(trust)) });
  } else {
    // Only https goes through a tunnel: most proxies refuse one to port 80.
    dispatcher = new undici.ProxyAgent({ uri: proxy.href, requestTls: trust, proxyTunnel: false });
  }
  return (url, init) => undici.fetch(url, { ...(init as object), dispatcher });
}

async function socksConnector(
  url: URL,
  startTls: buildConnector.connector,
): Promise<buildConnector.connector> {
  const { SocksClient } = await import('socks');
  const proxy = {
    type: url.protocol.startsWith('socks4') ? 4 : 5,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || SOCKS_PORT),
    userId: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
  } as const;
  return (target, done) => {
    const isSecure = target.protocol === 'https:';
    const destination = { host: target.hostname, port: Number(target.port || (isSecure ? 443 : 80)) };
    SocksClient.createConnection({ command: 'connect', proxy, destination }).then(
      ({ socket }) => (isSecure ? startTls({ ...target, httpSocket: socket }, done) : done(null, socket)),
      // The library's error carries the proxy's password.
      ({ message }: Error) => done(new Error(`the SOCKS proxy: ${message}`), null),
    );
  };
}
