import { describe, expect, it } from 'vitest';
import { allocatedClaim, device, deviceClass, GPU, slice } from '../../../test/builders/devices.js';
import { contentsOfDump } from '../../../test/builders/dumps.js';
import { deviceFiguresOf } from './device-figures.js';

const gpus = [true, false, false].map((isBig, at) => device(`gpu-${at}`, { isBig }));
const old = slice('a-old', [device('gone')], { nodeName: 'a', pool: { name: 'a', generation: 0 } });
const slices = [slice('a', gpus), slice('b', gpus), old];
const classes = [deviceClass(GPU), deviceClass('small', `!device.attributes['${GPU}'].isBig`)];
const claims = [
  allocatedClaim('x', 'a', ['gpu-0', 'gpu-1']),
  allocatedClaim('watch', 'b', ['gpu-0'], { adminAccess: true }),
];

describe('device figures', () => {
  it('count by driver and by class, and follow the claims', async () => {
    const contents = await contentsOfDump([...slices, ...classes, ...claims]);
    const whole = { total: 6, allocated: 2, available: 4 };
    expect(deviceFiguresOf(contents)).toMatchObject({
      drivers: { [GPU]: whole },
      classes: { [GPU]: whole, small: { total: 4, allocated: 1, available: 3 } },
      stale: false,
    });
    contents.resourceClaims!.value.set('default/x', undefined);
    contents.resourceClaims!.stale = true;
    expect(deviceFiguresOf(contents)).toMatchObject({ drivers: { [GPU]: { available: 6 } }, stale: true });
  });

  it('leave out what is unknown', async () => {
    expect(deviceFiguresOf(await contentsOfDump(classes))).toBeUndefined();
    const { drivers, classes: none } = deviceFiguresOf(await contentsOfDump(slices))!;
    expect([drivers, none]).toEqual([{ [GPU]: { total: 6 } }, undefined]);
    const odd = [
      deviceClass('fails', `device.attributes['${GPU}'].absent`),
      deviceClass('unread', "isURL('a')"),
    ];
    const figures = deviceFiguresOf(await contentsOfDump([...slices, ...odd]))!;
    expect(figures.classes).toEqual({});
    expect(figures.notEvaluated).toEqual([
      expect.stringContaining('No such key'),
      expect.stringContaining('isURL'),
    ]);
  });
});
