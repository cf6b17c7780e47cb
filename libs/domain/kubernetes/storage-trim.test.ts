import { expect, it } from 'vitest';
import { boundPair, near, ofDriver, ZONE } from '../../../test/builders/storage.js';
import { trimClaim, trimVolume } from './storage-trim.js';

const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'private' };

it('keeps of a bound volume only where it is and what attaches it', () => {
  const [volume] = boundPair(
    'shop',
    'data',
    'ReadWriteOnce',
    { ...near(ZONE, 'a'), ...ofDriver('private') },
    { [ZONE]: 'a', team: 'private' },
  );
  const trimmed = trimVolume({ ...volume!, metadata: { ...volume!.metadata, annotations } });
  expect(trimmed).toEqual({
    metadata: { name: 'shop-data', labels: { [ZONE]: 'a' } },
    spec: { ...near(ZONE, 'a'), ...ofDriver(expect.stringMatching(/^#\w{14}$/) as string) },
    status: { phase: 'Bound' },
  });
  expect(trimVolume(trimmed)).toEqual(trimmed);
});

it('keeps of a bound claim only its volume, class and access modes', () => {
  const [, claim] = boundPair('shop', 'data', 'ReadWriteOnce');
  const beta = { ...annotations, 'volume.beta.kubernetes.io/storage-class': 'old' };
  const trimmed = trimClaim({ ...claim!, metadata: { ...claim!.metadata, annotations: beta } });
  expect(trimmed).toEqual({
    metadata: { name: 'data', namespace: 'shop' },
    spec: { storageClassName: 'old', accessModes: ['ReadWriteOnce'], volumeName: 'shop-data' },
  });
  expect(trimClaim(trimmed)).toEqual(trimmed);
});

it("keeps what a bound ephemeral claim asks for, since its pod's replacement asks for the same", () => {
  const [, claim] = boundPair('shop', 'web-0-data', 'ReadWriteOnce');
  const trimmed = trimClaim({
    ...claim!,
    metadata: { ...claim!.metadata, ownerReferences: [{ kind: 'Pod' }] },
  });
  expect(trimmed.spec?.resources?.requests?.storage).toBeDefined();
  expect(trimClaim(trimmed)).toEqual(trimmed);
});
