import http from 'node:http';
import https from 'node:https';

export async function connectionPool(server: string, proxy: URL | undefined): Promise<http.Agent> {
  const secure = server.startsWith('https:');
  const options = { keepAlive: true };
  if (!proxy) return new (secure ? https : http).Agent(options);
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // As in kubectl, the proxy resolves the server's name, which often exists only behind it.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}
