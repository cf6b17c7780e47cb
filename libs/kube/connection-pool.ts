import http from 'node:http';
import https from 'node:https';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';

/** Connections to the cluster's server, through its `proxy-url` if it has one. */
export async function connectionPool({ server, proxyUrl: proxy }: Cluster): Promise<http.Agent> {
  const secure = server.startsWith('https:');
  const options = { keepAlive: true };
  if (!proxy) return new (secure ? https : http).Agent(options);
  if (proxy.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    return new SocksProxyAgent(proxy, options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}
