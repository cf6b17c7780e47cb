import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { expect, it } from 'vitest';
import { ROLES } from '#domain/roles.js';
import type { BlackBox } from '../../support/black-box.js';
import { ADMIN_TOKEN } from '../../support/hub.js';

const OPEN = ['/livez', '/readyz'];

/** Written apart from the hub's own table. A route that is not matched here is for admins only. */
function rolesFor(route: string) {
  if (route === 'POST /v1/clusters/{name}/snapshots') return ['admin', 'agent'];
  if (/\/v1\/(tokens|audit|registrations)/.test(route)) return ['admin'];
  if (/application-sets|getparams/.test(route)) return ['admin', 'scheduler'];
  if (/^GET |^POST \/v1\/(fit|placements|simulations)$/.test(route)) return ['admin', 'scheduler', 'reader'];
  return route.includes('/v1/reservations') ? ['admin', 'scheduler'] : ['admin'];
}

export function access(box: BlackBox) {
  async function statusWith(token: string | undefined, path: string, method = 'GET') {
    const response = await fetch(box.hub.url + path, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
    await response.body?.cancel();
    return response.status;
  }

  it('lets exactly the right roles into every route of the OpenAPI document', async () => {
    const { paths } = (await box.send('GET', '/openapi.json')).json as { paths: Record<string, object> };
    const routes = Object.entries(paths)
      .filter(([path]) => !OPEN.includes(path))
      .flatMap(([path, methods]) =>
        Object.keys(methods).map((method) => [method.toUpperCase(), path] as const),
      );
    expect(routes.length).toBeGreaterThan(10);

    const name = await box.register();
    const tokens = await Promise.all(
      ROLES.map((role) => box.admin.createToken({ role, cluster: role === 'agent' ? name : undefined })),
    );
    // The cluster is removed last, since that takes the agent's token with it.
    routes.sort(([a], [b]) => Number(a === 'DELETE') - Number(b === 'DELETE'));
    for (const [method, template] of routes) {
      const path = template.replace(/\{\w+\}/g, method === 'DELETE' ? 'absent' : name);
      const admitted = [];
      for (const { role, token } of tokens) {
        if (![401, 403].includes(await statusWith(token, path, method))) admitted.push(role);
      }
      const route = `${method} ${template}`;
      expect({ route, admitted }).toEqual({ route, admitted: rolesFor(route) });
      expect([await statusWith(undefined, path, method), await statusWith('fg_wrong', path, method)]).toEqual(
        [401, 401],
      );
    }
  });

  it('guards a route whose path is spelled with escapes', async () => {
    expect(await statusWith(undefined, '/%761/clusters')).toBe(401);
  });

  it("confines an agent's token to its cluster, and removes it with the cluster", async () => {
    const [mine, other] = [await box.register(), await box.register()];
    const { token } = await box.admin.createToken({ role: 'agent', cluster: mine });
    expect(await statusWith(token, `/v1/clusters/${other}/snapshots`, 'POST')).toBe(403);
    await box.admin.deleteCluster(mine);
    await box.admin.putCluster(mine);
    expect(await statusWith(token, `/v1/clusters/${mine}/snapshots`, 'POST')).toBe(401);
  });

  it('keeps several tokens valid until each is revoked or expires, and never shows one again', async () => {
    const expiresAt = new Date(Date.now() + 2000).toISOString();
    const brief = await box.admin.createToken({ role: 'reader', expiresAt });
    const [old, next] = [
      await box.admin.createToken({ role: 'reader' }),
      await box.admin.createToken({ role: 'reader' }),
    ];
    expect(await statusWith(old.token, '/v1/clusters')).toBe(200);
    await box.admin.revokeToken(old.id);
    expect([
      await statusWith(old.token, '/v1/clusters'),
      await statusWith(next.token, '/v1/clusters'),
    ]).toEqual([401, 200]);
    await expect.poll(() => statusWith(brief.token, '/v1/clusters')).toBe(401);

    const shown =
      (await box.send('GET', '/v1/tokens')).text + box.hub.services.map(({ output }) => output).join();
    expect(shown).toContain(next.id);
    for (const secret of [next.token, ADMIN_TOKEN]) expect(shown).not.toContain(secret);
  });

  it('refuses a bad token without waiting for the body', async () => {
    const upload = request(`${box.hub.url}/v1/clusters/any/snapshots`, {
      method: 'POST',
      headers: { authorization: 'Bearer wrong', 'content-length': 1_000_000 },
    });
    upload.write('{');
    const [response] = (await once(upload, 'response')) as [IncomingMessage];
    upload.destroy();
    expect(response.statusCode).toBe(401);
  });
}
