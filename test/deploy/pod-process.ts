import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import type { ControlPlane } from '../support/control-plane.js';
import { BINARY, cleanEnvironment } from '../support/hub.js';
import { freePort, Service } from '../support/service.js';

type Probe = { httpGet: { path: string; scheme: string } };

type Projection = { audience: string; expirationSeconds: number; path: string };

export interface PodSpec {
  serviceAccountName: string;
  automountServiceAccountToken?: boolean;
  volumes: {
    name: string;
    secret?: { secretName: string };
    configMap?: { name: string };
    projected?: { sources: { serviceAccountToken: Projection }[] };
  }[];
  containers: {
    args: string[];
    env?: { name: string; valueFrom: { secretKeyRef: { name: string; key: string } } }[];
    volumeMounts: { name: string; mountPath: string }[];
    livenessProbe: Probe;
    readinessProbe: Probe;
  }[];
}

// The kubelet's probes check no certificate either.
const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });

/** Stands in for the kubelet: runs a Deployment's container on loopback, with its volumes and service account. Calling it again renews their files. */
export async function podProcess(plane: ControlPlane, namespace: string, deployment: string) {
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${deployment}`;
  const pod = (await plane.request<{ spec: { template: { spec: PodSpec } } }>('GET', path)).spec.template
    .spec;
  const { args, env = [], volumeMounts, livenessProbe, readinessProbe } = pod.containers[0]!;
  async function dataOf(object: string) {
    return (
      await plane.request<{ data: Record<string, string> }>(
        'GET',
        `/api/v1/namespaces/${namespace}/${object}`,
      )
    ).data;
  }
  async function secret(name: string) {
    return new Map(Object.entries(await dataOf(`secrets/${name}`)).map(([key, value]) => [key, atob(value)]));
  }

  const root = join(plane.folder, deployment);
  for (const { name, mountPath } of volumeMounts) {
    const { secret: source, configMap } = pod.volumes.find((volume) => volume.name === name)!;
    mkdirSync(join(root, mountPath), { recursive: true });
    for (const [key, value] of source
      ? await secret(source.secretName)
      : configMap
        ? Object.entries(await dataOf(`configmaps/${configMap.name}`))
        : []) {
      writeFileSync(join(root, mountPath, key), value);
    }
  }
  for (const { name, mountPath } of volumeMounts) {
    for (const { serviceAccountToken } of pod.volumes.find((volume) => volume.name === name)?.projected
      ?.sources ?? []) {
      const { audience, expirationSeconds, path } = serviceAccountToken;
      const token = await plane.serviceAccountToken(namespace, pod.serviceAccountName, {
        audiences: [audience],
        expirationSeconds,
      });
      writeFileSync(join(root, mountPath, path), token);
    }
  }
  const variables: Record<string, string | undefined> = {};
  for (const { name, valueFrom } of env) {
    variables[name] = (await secret(valueFrom.secretKeyRef.name)).get(valueFrom.secretKeyRef.key);
  }
  if (pod.automountServiceAccountToken !== false) {
    variables.KUBECONFIG = await plane.serviceAccountKubeconfig(namespace, pod.serviceAccountName);
  }

  const [port, estimatorPort] = [await freePort(), await freePort()];
  const local = (arg: string) =>
    arg
      .replace('=::', '=127.0.0.1')
      .replace('=8080', `=${port}`)
      .replace('=10352', `=${estimatorPort}`)
      .replace('=/', `=${root}/`);
  async function passes({ httpGet }: Probe) {
    const url = `${httpGet.scheme.toLowerCase()}://127.0.0.1:${port}${httpGet.path}`;
    const { statusCode, body } = await request(url, { dispatcher });
    await body.dump();
    return statusCode === 200;
  }
  const service = new Service(process.execPath, [BINARY, ...args.map(local)], () => passes(livenessProbe), {
    env: cleanEnvironment(variables),
  });
  return { port, estimatorPort, root, service, isReady: () => passes(readinessProbe) };
}
