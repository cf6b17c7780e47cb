import { BlockList, isIP } from 'node:net';

type Variables = Record<string, string | undefined>;

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];
const PROXY_PROTOCOLS = ['http:', 'https:', 'socks:', 'socks4:', 'socks4a:', 'socks5:', 'socks5h:'];

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY give for an address, by kubectl's rules. */
export function proxyFor(address: string, variables: Variables = process.env): URL | undefined {
  const { protocol, hostname, port } = new URL(address);
  const read = (name: string): string => variables[name] || variables[name.toLowerCase()] || '';
  const name = protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const host = hostname.replace(/^\[|\]$/g, '');
  const exceptions = [...LOOPBACK, ...read('NO_PROXY').toLowerCase().split(',')];
  const isExcepted = exceptions.some((entry) =>
    covers(entry.trim(), host, port || (protocol === 'https:' ? '443' : '80')),
  );
  return !read(name) || isExcepted ? undefined : parseProxy(read(name), name);
}

/** `source` names the setting. The text is not quoted, since it may hold a password. */
export function parseProxy(text: string, source: string): URL {
  const url = text.includes('://') ? text : `http://${text}`;
  if (URL.canParse(url) && PROXY_PROTOCOLS.includes(new URL(url).protocol)) return new URL(url);
  throw new Error(`${source} is not an http, https or socks5 URL`);
}

/** An entry is `*`, a CIDR block, or an address or domain with an optional port. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, bracketed, plain, onlyPort] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(entry) ?? [];
  const name = bracketed ?? plain ?? entry;
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (isIP(host)) return isInBlock(host, name);
  // A leading dot stands for the subdomains only.
  return /^\*?\./.test(name) ? host.endsWith(name.replace('*', '')) : `.${host}`.endsWith(`.${name}`);
}

function isInBlock(address: string, block: string): boolean {
  const [family, bits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, network = '', prefix = bits] = /^([^/]+)(?:\/(\d+))?$/.exec(block) ?? [];
  if (isIP(network) !== isIP(address) || Number(prefix) > bits) return false;
  const blocks = new BlockList();
  blocks.addSubnet(network, Number(prefix), family);
  return blocks.check(address, family);
}
