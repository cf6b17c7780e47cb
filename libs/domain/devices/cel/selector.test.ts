import { describe, expect, it } from 'vitest';
import { SAMPLE_DEVICE, SELECTOR_CASES } from '../../../../test/builders/device-selectors.js';
import { device, GPU } from '../../../../test/builders/devices.js';
import { FAILS, MATCH, NO_MATCH, select, TOO_MUCH_WORK } from './selector.js';

const sample = [{ driver: GPU, device: SAMPLE_DEVICE }];
const own = `device.attributes['${GPU}']`;

describe('a device selector', () => {
  it.each(SELECTOR_CASES)('%s gives %s', (expression, verdict) => {
    const { verdicts, unsupported } = select(expression, sample);
    expect(unsupported).toBeUndefined();
    expect(verdicts![0]).toBe(verdict === 'error' ? FAILS : verdict ? MATCH : NO_MATCH);
  });

  it.each([
    `${own}.numa == 1`,
    `${own}['nu' + 'ma'] == 1`,
    `cel.bind(all, device.attributes, cel.bind(gpu, all['${GPU}'], gpu.?numa.orValue(0) == 1))`,
    `[${own}].exists(gpu, gpu.numa == 1)`,
    `${own}.exists(name, ${own}[name] == 1)`,
    `(true ? device : device).attributes['${GPU}'].numa == 1`,
  ])('tells devices apart by all that it reads: %s', (expression) => {
    const devices = [0, 1, 0].map((numa, at) => ({
      driver: GPU,
      device: device('gpu', { numa, uuid: `u${at}` }),
    }));
    expect([...select(expression, devices).verdicts!]).toEqual([NO_MATCH, MATCH, NO_MATCH]);
  });

  it('is evaluated once for devices that differ only in what it does not read', () => {
    const devices = Array.from({ length: 1000 }, (_, at) => ({
      driver: GPU,
      device: device('gpu', { numa: 1, uuid: `u${at}` }),
    }));
    expect(select(`${own}.numa == 1`, devices).work).toBeLessThan(
      select(`${own}.uuid == ''`, devices).work / 10,
    );
  });

  it.each([
    ['device.driver ==', /./],
    [`url('https://a').getHost() == 'a'`, /url/],
    [`device.capacity['${GPU}'].memory > 5`, /no such overload/],
    ['('.repeat(2000) + 'true' + ')'.repeat(2000), /limit|maxDepth/i],
  ])('says why it cannot handle case %#', (expression, why) => {
    expect(select(expression, sample)).toEqual({
      unsupported: expect.stringMatching(why) as string,
      work: expect.any(Number) as number,
    });
  });

  const nested = (
    depth: number,
    wrap: (inner: string, level: number) => string,
    innermost: string,
  ): string => (depth === 0 ? innermost : wrap(nested(depth - 1, wrap, innermost), depth));
  const ten = '[0,1,2,3,4,5,6,7,8,9]';

  it.each([
    ['loops in loops', nested(12, (inner) => `${ten}.all(x, ${inner})`, 'true')],
    [
      'loops whose errors are swallowed',
      nested(12, (inner) => `${ten}.exists(x, ${inner})`, `${own}.absent`) + ' || true',
    ],
    ['errors in a row', `${ten}.all(x, ${ten}.all(y, ${'1 / 0 == 1 || '.repeat(100)} true))`],
    [
      'a text that doubles',
      `cel.bind(s, 'ab', ${nested(40, (inner) => `cel.bind(s, s + s, ${inner})`, "s == ''")})`,
    ],
    [
      'a list that holds another twice',
      `cel.bind(s, [1], ${nested(40, (inner) => `cel.bind(s, dyn([s, s]), ${inner})`, 's == s')})`,
    ],
    ['replacements in replacements', `'a'${`.replace('a', '${'a'.repeat(100)}')`.repeat(8)} == ''`],
    ['a long pattern', `device.driver.matches('${'a{1000}'.repeat(200)}')`],
  ])('stops at %s', (_name, expression) => {
    expect(select(expression, sample).unsupported).toBe(TOO_MUCH_WORK);
  });

  it('runs a pattern that would make a backtracking engine hang', () => {
    expect(select(`'${'a'.repeat(200)}!'.matches('^(a+)+$')`, sample).verdicts).toEqual(
      Uint8Array.of(NO_MATCH),
    );
  });
});
