import { expect, it } from 'vitest';
import { template } from '../../test/builders/workloads.js';
import { describeFieldErrors, fieldErrors } from './problem.js';
import { workloadSchema } from './workload.js';

const pod = template({ cpu: '1' });
const metadata = { name: 'web', namespace: 'shop' };
const deployment = { kind: 'Deployment', metadata, spec: { template: pod } };
const service = { kind: 'Service', metadata, spec: { ports: [] } };
const withTerms = (nodeSelectorTerms: object[]) =>
  template(
    {},
    { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } },
  );

it.each([
  ['a Pod', { kind: 'Pod', ...template({ cpu: '1' }, {}, metadata) }],
  ['a Deployment', deployment],
  ['a CronJob', { kind: 'CronJob', metadata, spec: { jobTemplate: { spec: { template: pod } } } }],
  ['a custom kind with a template', { ...deployment, kind: 'Rollout' }],
  ['a List with other documents', { kind: 'List', items: [service, deployment] }],
  ['a file with a kind that only looks like a pod', [{ kind: 'Prometheus', spec: pod.spec }, deployment]],
  ['an array with other documents', [null, deployment, service]],
])('finds the template and the namespace in %s', (_what, manifest) => {
  expect(workloadSchema.parse(manifest).podSets[0]!.template).toMatchObject({
    namespace: 'shop',
    labels: { app: 'web' },
    spec: pod.spec,
  });
});

it('keeps nothing that scheduling does not need', () => {
  const containers = [{ image: 'private', env: [{ name: 'KEY', value: 'private' }] }];
  const volumes = [{ name: 'keys', secret: { secretName: 'private' } }];
  expect(JSON.stringify(workloadSchema.parse({ spec: { containers, volumes } }))).not.toContain('private');
});

it.each([
  [service, 'no pod template in Service web'],
  [[], 'no pod template in an empty manifest'],
  [{ ...deployment, spec: {} }, 'spec.template: expected a pod template'],
  [
    { ...deployment, spec: { template: template({ memory: '1GB' }) } },
    'spec.template.spec.containers[0].resources.requests.memory: "1GB" is not a quantity',
  ],
  [template({ cpu: -1 }), 'must not be negative'],
  [{ spec: { containers: [] } }, 'a pod needs a container'],
  [{ spec: { containers: [{ resources: { request: { cpu: 1 } } }] } }, '"request"'],
  [withTerms([{ matchExpressions: [{ key: 'a', operator: 'Like' }] }]), 'unknown operator "Like"'],
  [withTerms([{ matchExpressions: [{ key: 'a', operator: 'Gt', values: ['x'] }] }]), 'Gt needs one integer'],
  [
    withTerms(
      Array<object>(9).fill({ matchExpressions: Array<object>(32).fill({ key: 'a', operator: 'Exists' }) }),
    ),
    'at most 256 requirements',
  ],
  [withTerms(Array<object>(65).fill({})), 'nodeSelectorTerms: Too big'],
  [
    template({}, { tolerations: [{ key: 'a', operator: 'In' }] }),
    'operator: "In" is not one of Equal, Exists',
  ],
])('refuses bad manifest %# and names the cause', (manifest, message) => {
  expect(describeFieldErrors(fieldErrors(workloadSchema.safeParse(manifest).error!))).toContain(message);
});
