import type { OpenAPIObject, OperationObject, ParameterObject } from '@nestjs/swagger';
import { expect, it } from 'vitest';
import { pod, sizedCluster } from '../../builders/objects.js';
import type { BlackBox } from '../../support/black-box.js';
import { ADMIN_TOKEN } from '../../support/hub.js';

const WARNING = /The query parameter \\?"labelselector\\?" is unknown/;

export function parameters(box: BlackBox) {
  it('warns of a misspelt query parameter on every route, and of no documented one', async () => {
    const name = await box.register();
    await box.push(name, sizedCluster(1));
    const workload = pod(undefined, { cpu: '1' });
    const reservation = { cluster: name, workload, replicas: 1 };
    const ids = {
      reservations: (await box.admin.reserve(reservation)).id,
      tokens: (await box.admin.createToken({ role: 'reader' })).id,
    };
    const group = { tier: 1, members: [] };
    await box.admin.putNodeGroup(name, group);
    await box.admin.generate({ applicationSetName: name, input: { parameters: {} } });
    const bodies: Record<string, object> = {
      '/v1/clusters/{name}/snapshots': sizedCluster(1),
      '/v1/fit': { workload },
      '/v1/node-groups/{name}': group,
      '/v1/reservations': reservation,
      '/v1/simulations': { clusters: [name], lose: { each: 'kubernetes.io/hostname' } },
      '/v1/tokens': { role: 'reader' },
    };

    const { paths } = (await box.send('GET', '/openapi.json')).json as unknown as OpenAPIObject;
    const routes = Object.entries(paths)
      .filter(([path]) => /^\/(v1|metrics)/.test(path))
      .flatMap(([path, methods]) =>
        Object.entries(methods as Record<string, OperationObject>).map(([method, operation]) => ({
          method: method.toUpperCase(),
          path,
          operation,
        })),
      );
    expect(routes.length).toBeGreaterThan(25);
    // What others need is removed last, and the cluster last of all.
    const rank = ({ method, path }: (typeof routes)[number]) =>
      method !== 'DELETE' ? 0 : path.startsWith('/v1/clusters') ? 2 : 1;
    for (const { method, path, operation } of routes.sort((a, b) => rank(a) - rank(b))) {
      const id = path.includes('tokens') ? ids.tokens : ids.reservations;
      const response = await fetch(
        `${box.hub.url}${path.replace('{name}', name).replace('{id}', id).replace('{node}', 'n0')}?labelselector=a`,
        {
          method,
          headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
          body: method.startsWith('P') ? JSON.stringify(bodies[path] ?? {}) : undefined,
        },
      );
      const route = `${method} ${path}`;
      const header = response.headers.get('warning') ?? '';
      expect(header, route).toMatch(WARNING);
      const documented = (operation.parameters as ParameterObject[]).filter((each) => each.in === 'query');
      for (const parameter of documented) expect(header, route).toContain(parameter.name);

      const answer = operation.responses[response.status] as {
        content?: { 'application/json'?: { schema: { properties?: object } } };
      };
      if ('warnings' in (answer.content?.['application/json']?.schema.properties ?? {})) {
        expect(await response.json(), route).toMatchObject({
          warnings: expect.arrayContaining([expect.stringMatching(WARNING)]),
        });
      } else {
        await response.body?.cancel();
      }
    }
  });

  it("keeps a list's own warnings beside it, and puts only ASCII into the header", async () => {
    const { json, headers } = await box.send('GET', '/v1/fleet?propertySelector=absent%3E1&%E2%82%AC%0A=1');
    expect(json.warnings).toEqual([expect.stringContaining('"€\\n"'), expect.stringContaining('"absent"')]);
    expect(headers.get('warning')).toContain('299 - "The query parameter \\"?');
    expect((await box.send('GET', '/v1/clusters?labelSelector=a')).headers.get('warning')).toBeNull();
  });
}
