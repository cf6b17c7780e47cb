import { expect, it, onTestFinished } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import { startHttpProxy } from '../agent/proxies.js';
import { snapshot } from '../scheduling/scene.js';
import { refusalOf } from '../support/callers.js';
import { startControlPlane } from '../support/control-plane.js';
import { startEmbeddedHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';

/** The API server's certificate has this name, and only the proxy knows where it is. */
const issuer = 'https://kubernetes.default.svc';

it.skipIf(lacks("an issuer's discovery", 'etcd', 'kube-apiserver'))(
  "finds a real API server's keys through a proxy, once anybody may read them",
  async () => {
    const plane = await startControlPlane({
      apiServerArgs: [`--service-account-jwks-uri=${issuer}/openid/v1/jwks`],
    });
    onTestFinished(() => plane.close());
    const proxy = await startHttpProxy({ 'kubernetes.default.svc': plane.port });
    const variables = { HTTPS_PROXY: proxy, NO_PROXY: 'none', NODE_EXTRA_CA_CERTS: plane.caFile };
    const hub = await startEmbeddedHub([], { variables });
    onTestFinished(() => hub.close());

    await plane.request('POST', '/api/v1/namespaces/default/serviceaccounts', {
      metadata: { name: 'agent' },
    });
    const token = await plane.serviceAccountToken('default', 'agent', { audiences: ['hub'] });
    await hub.admin.putCluster('a', {
      agent: { serviceAccount: { issuer, subject: 'system:serviceaccount:default:agent', audience: 'hub' } },
    });
    const push = () =>
      refusalOf(new FleetgaugeClient({ hub: hub.url, token }).pushSnapshot('a', snapshot([4])));
    expect(await push()).toMatch(/^503/);
    await expect.poll(() => hub.service.output).toContain('openid-configuration: it answered 403');

    const apiGroup = 'rbac.authorization.k8s.io';
    await plane.apply({
      apiVersion: `${apiGroup}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name: 'public-keys' },
      roleRef: { apiGroup, kind: 'ClusterRole', name: 'system:service-account-issuer-discovery' },
      subjects: [{ apiGroup, kind: 'Group', name: 'system:unauthenticated' }],
    });
    await expect.poll(push).toBe('accepted');
  },
);
