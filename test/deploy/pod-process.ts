import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import type { ControlPlane } from '../support/control-plane.js';
import { BINARY, cleanEnvironment } from '../support/hub.js';
import { freePort, Service } from '../support/service.js';

type Probe = { httpGet: { path: string; scheme: string } };

export interface PodSpec {
  serviceAccountName: string;
  automountServiceAccountToken?: boolean;
  volumes: { name: string; secret?: { secretName: string } }[];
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

/** Stands in for the kubelet: runs a Deployment's container on loopback, with its Secrets and service account. */
export async function podProcess(plane: ControlPlane, namespace: string, deployment: string) {
  const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${deployment}`;
  const pod = (await plane.request<{ spec: { template: { spec: PodSpec } } }>('GET', path)).spec.template
    .spec;
  const { args, env = [], volumeMounts, livenessProbe, readinessProbe } = pod.containers[0]!;
  async function secret(name: string) {
    const secretPath = `/api/v1/namespaces/${namespace}/secrets/${name}`;
    const { data } = await plane.request<{ data: Record<string, string> }>('GET', secretPath);
    return new Map(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  const root = join(plane.folder, deployment);
  for (const { name, mountPath } of volumeMounts) {
    const source = pod.volumes.find((volume) => volume.name === name)?.secret;
    mkdirSync(join(root, mountPath), { recursive: true });
    for (const [key, value] of source ? await secret(source.secretName) : []) {
      writeFileSync(join(root, mountPath, key), value);
    }
  }
  const variables: Record<string, string | undefined> = {};
  for (const { name, valueFrom } of env) {
    variables[name] = (await secret(valueFrom.secretKeyRef.name)).get(valueFrom.secretKeyRef.key);
  }
  if (pod.automountServiceAccountToken !== false) {
    variables.KUBECONFIG = await plane.serviceAccountKubeconfig(namespace, pod.serviceAccountName);
  }

  const port = await freePort();
  const local = (arg: string) =>
    arg.replace('=::', '=127.0.0.1').replace('=8080', `=${port}`).replace('=/', `=${root}/`);
  async function passes({ httpGet }: Probe) {
    const url = `${httpGet.scheme.toLowerCase()}://127.0.0.1:${port}${httpGet.path}`;
    const { statusCode, body } = await request(url, { dispatcher });
    await body.dump();
    return statusCode === 200;
  }
  const service = new Service(process.execPath, [BINARY, ...args.map(local)], () => passes(livenessProbe), {
    env: cleanEnvironment(variables),
  });
  return { port, root, service, isReady: () => passes(readinessProbe) };
}
