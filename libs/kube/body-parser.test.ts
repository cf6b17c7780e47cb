import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { framed } from './body-parser.js';

function lineParser(lines: string[]) {
  return framed((received) => {
    const end = received.indexOf('\n') + 1;
    if (end > 0) lines.push(received.toString('latin1', 0, end));
    return end;
  });
}

describe('framed', () => {
  it('gives the same frames however the stream is cut', () => {
    const lengths = fc.array(fc.oneof(fc.nat(100), fc.nat(200_000)));
    fc.assert(
      fc.property(lengths, fc.integer({ min: 500, max: 100_000 }), (sizes, chunkLength) => {
        const written = sizes.map((size, index) => `${index}${'xyz'.repeat(size / 3)}\n`);
        const stream = Buffer.from(written.join(''));
        const lines: string[] = [];
        const parser = lineParser(lines);
        for (let at = 0; at < stream.length; at += chunkLength)
          parser.write(stream.subarray(at, at + chunkLength));
        parser.end();
        expect(lines).toEqual(written);
      }),
      { seed: 3, numRuns: 50 },
    );
  });

  it('refuses a stream that ends inside a frame, and a frame that never ends', () => {
    const parser = lineParser([]);
    parser.write(Buffer.from('whole\npart'));
    expect(() => parser.end()).toThrow('ends inside an object');
    expect(() => parser.write(Buffer.alloc(2 ** 24))).toThrow('an object of more than');
  });
});
