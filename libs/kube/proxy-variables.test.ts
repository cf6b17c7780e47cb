import { expect, it } from 'vitest';
import { proxyFor } from './proxy-variables.js';

it('takes the variable for the scheme, in either case, and a bare host as an HTTP proxy', () => {
  const variables = { HTTPS_PROXY: 'socks5://a:1080', https_proxy: 'b', http_proxy: 'c:3128' };
  expect(proxyFor('https://hub.example', variables)?.href).toBe('socks5://a:1080');
  expect(proxyFor('http://hub.example', variables)?.href).toBe('http://c:3128/');
  expect(proxyFor('https://hub.example', { HTTP_PROXY: 'c' })).toBeUndefined();
});

it.each([
  ['localhost', '', true],
  ['127.0.0.2:6443', '', true],
  ['[::1]', '', true],
  ['a.example', '*', true],
  ['a.example', 'other, EXAMPLE', true],
  ['badexample', 'example', false],
  ['a.example', '.example', true],
  ['a.example', '*.example', true],
  ['example', '.example', false],
  ['a.example', 'a.example:443', true],
  ['a.example:6443', 'a.example:443', false],
  ['10.96.0.1', '10.96.0.0/12', true],
  ['10.112.0.1', '10.96.0.0/12', false],
  ['10.0.0.1', '0.1,10.0.0.0/99,,fd00::/8', false],
  ['10.0.0.1:6443', '10.0.0.1', true],
  ['[fd00::1]', 'fd00::/8', true],
  ['[fd00::1]', 'fd00:0::1', true],
  ['[fd00::1]:6443', '[fd00::1]:6443', true],
])('goes to %s directly with NO_PROXY=%s: %s', (host, NO_PROXY, isDirect) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: 'proxy', NO_PROXY }) === undefined).toBe(isDirect);
});

it('names a variable that is not a proxy, without its password', () => {
  expect(() => proxyFor('https://hub.example', { HTTPS_PROXY: 'ftp://me:secret@proxy' })).toThrow(
    /^HTTPS_PROXY is not an http, https or socks5 URL$/,
  );
});
