import autocannon from 'autocannon';
import { ADMIN_TOKEN } from '../support/hub.js';
import { REPOSITORY } from '../support/programs.js';
import { freePort, Service } from '../support/service.js';
import { call } from '../support/simulated-agent.js';
import { count, percentile, type Row } from './measuring.js';
import { withFleet } from './simulated-fleet.js';

const BARE_FASTIFY = `
  import fastify from 'fastify';
  const { BODY: body, PORT: port } = process.env;
  await fastify()
    .get('/v1/clusters/:name', (request, reply) => void reply.type('application/json; charset=utf-8').send(body))
    .listen({ host: '127.0.0.1', port });`;

export async function requestsPerSecond(url: string, duration: number, token = ADMIN_TOKEN) {
  const result = await autocannon({
    url,
    duration,
    connections: 32,
    headers: { authorization: `Bearer ${token}` },
  });
  if (result.non2xx + result.errors > 0) throw new Error(`${url} failed some requests`);
  return result.requests.average;
}

export function benchReads(seconds: number): Promise<Row[]> {
  return withFleet({ clusters: 1, nodes: 100, pods: 2000 }, async ({ hub }) => {
    const path = '/v1/clusters/cluster-0';
    const port = await freePort();
    const bareUrl = `http://127.0.0.1:${port}${path}`;
    const env = { BODY: (await call(hub.url + path)).text, PORT: String(port) };
    const args = ['--input-type=module', '--eval', BARE_FASTIFY];
    const isReady = async () => (await call(bareUrl)).text === env.BODY;
    const bare = await new Service(process.execPath, args, isReady, { cwd: REPOSITORY, env }).start();
    try {
      const [ours, theirs] = [[] as number[], [] as number[]];
      for (let round = 0; round < 3; round++) {
        ours.push(await requestsPerSecond(hub.url + path, seconds));
        theirs.push(await requestsPerSecond(bareUrl, seconds));
      }
      const [figure, baseline] = [percentile(ours, 0.5), percentile(theirs, 0.5)];
      return [
        {
          work: 'Reading one cluster, 32 connections',
          figure: `${count(figure)} a second (${(figure / baseline).toFixed(2)} of the baseline)`,
          baseline: `bare Fastify, same bytes: ${count(baseline)} a second`,
          target: 'at least 0.5',
        },
      ];
    } finally {
      await bare.stop();
    }
  });
}
