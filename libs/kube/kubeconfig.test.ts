import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { scratchFiles } from '../../test/support/scratch-files.js';
import { listContexts, loadAccess } from './kubeconfig.js';

const save = scratchFiles();
const config = (name: string, server = `https://${name}.example.com`, user = '{token: secret}') => `
# saved by hand
current-context: ${name}
clusters: [{name: ${name}, cluster: {server: "${server}", certificate-authority: ca.crt}}]
users: [{name: ${name}, user: ${user}}]
contexts: [{name: ${name}, context: {cluster: ${name}, user: ${name}}}]
`;

afterEach(() => void vi.unstubAllEnvs());

describe('kubeconfig', () => {
  it('merges the files in KUBECONFIG as kubectl does: the first wins, and missing or empty ones are skipped', () => {
    const files = [
      save(''),
      save(config('a')),
      '/no/such/file',
      save(config('a', 'https://late')),
      save(config('b')),
    ];
    vi.stubEnv('KUBECONFIG', files.join(delimiter));
    expect(listContexts()).toEqual(['a', 'b']);
    expect(loadAccess({}).cluster.server).toBe('https://a.example.com');
    expect(loadAccess({ context: 'b' }).cluster.server).toBe('https://b.example.com');
  });

  it('finds relative paths beside the file that names them', () => {
    const kubeconfig = save(config('a', undefined, '{tokenFile: token, exec: {command: bin/login}}'));
    const beside = (name: string) => join(dirname(kubeconfig), name);
    expect(loadAccess({ kubeconfig })).toMatchObject({
      cluster: { caFile: beside('ca.crt') },
      user: { tokenFile: beside('token'), exec: { command: beside('bin/login') } },
    });
  });

  it('reads a file with a byte order mark, CRLF, a closing document marker and a number for a name', () => {
    const kubeconfig = save(`\uFEFF${config('2024')}---\n`.replaceAll('\n', '\r\n'));
    expect(listContexts(kubeconfig)).toEqual(['2024']);
    expect(loadAccess({ kubeconfig }).cluster.server).toBe('https://2024.example.com');
  });

  it('minds a broken entry only when it is used', () => {
    const kubeconfig = save(
      config('a')
        .replace('clusters: [', 'clusters: [null, {name: gone, cluster: {}}, {cluster: {}}, ')
        .replace('users: [', 'users: [{name: old, user: {token-file: /no/such/file}}, ')
        .replace('contexts: [', 'contexts: [{name: empty}, {name: b, context: {cluster: gone}}, '),
    );
    expect(loadAccess({ kubeconfig }).user.token).toBe('secret');
    expect(() => loadAccess({ kubeconfig, context: 'b' })).toThrow(
      `cannot use the cluster "gone" in ${kubeconfig}: cluster.server is missing`,
    );
  });

  it('keeps a token that looks like a number as it is written', () => {
    expect(loadAccess({ kubeconfig: save(config('a', undefined, '{token: 012e45}')) }).user.token).toBe(
      '012e45',
    );
  });

  it('says where it looked when there is none', () => {
    const home = dirname(save(''));
    vi.stubEnv('HOME', home).stubEnv('KUBECONFIG', '').stubEnv('KUBERNETES_SERVICE_HOST', '');
    expect(() => loadAccess({})).toThrow(`no kubeconfig found at ${join(home, '.kube/config')}`);
    expect(() => listContexts('/no/such/file')).toThrow('no kubeconfig found at /no/such/file');
  });

  it.skipIf(existsSync('/var/run/secrets/kubernetes.io'))(
    'says so in a pod that has no token mounted',
    () => {
      vi.stubEnv('KUBECONFIG', '/no/such/file').stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
      expect(() => loadAccess({})).toThrow('this pod has no service account token');
    },
  );

  it('names the contexts there are when the one asked for is not among them', () => {
    expect(() => loadAccess({ kubeconfig: save(config('a')), context: 'b' })).toThrow(
      /no context "b".*it has: a/,
    );
  });

  it('gives the line of a syntax error without quoting it', () => {
    const kubeconfig = save('users:\n  - token: "secret\n');
    expect(() => loadAccess({ kubeconfig })).toThrow(/^(?!.*secret).*not valid YAML at line \d/s);
  });
});
