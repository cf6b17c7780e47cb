import { expect, test } from 'vitest';
import { startMessage } from './start-message.js';

const hub = { url: 'http://127.0.0.1:8080', adminToken: 'se&cret', adminTokenFile: "/data/it's here" };

test('only a terminal gets the sign-in link', () => {
  expect(startMessage(hub, true)).toContain('http://127.0.0.1:8080/#token=se%26cret');
  expect(startMessage(hub, false)).not.toContain('cret');
});

test("the curl line quotes the token file's path", () => {
  expect(startMessage(hub, false)).toContain(`$(cat '/data/it'\\''s here')`);
});
