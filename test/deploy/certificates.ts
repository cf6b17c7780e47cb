import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { program } from '../support/programs.js';

export interface PairFiles {
  cert: string;
  key: string;
}

/** A new CA, or with `issuer` a certificate for `host`. */
export function newCertificate(
  folder: string,
  name: string,
  issuer?: PairFiles,
  host = 'IP:127.0.0.1',
): PairFiles {
  const files = { cert: join(folder, `${name}.crt`), key: join(folder, `${name}.key`) };
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name}`;
  const leaf = `-addext subjectAltName=${host} -addext basicConstraints=CA:FALSE`.split(' ');
  const signing = issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key, ...leaf] : [];
  const args = [...request.split(' '), '-out', files.cert, '-keyout', files.key, ...signing];
  execFileSync(program('openssl'), args, { stdio: 'pipe' });
  return files;
}
