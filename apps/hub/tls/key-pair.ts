import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';

/** The hub's certificate and key, as their files last held a matching pair. */
export class KeyPair {
  cert: Buffer = Buffer.alloc(0);
  key: Buffer = Buffer.alloc(0);

  constructor(
    private readonly certFile: string,
    private readonly keyFile: string,
  ) {
    this.reload();
  }

  /** Whether the pair has changed. Throws, and keeps the pair, if the files are unusable. */
  reload(): boolean {
    const cert = readPem(this.certFile, 'a PEM certificate', (pem) => createSecureContext({ cert: pem }));
    const key = readPem(this.keyFile, 'an unencrypted PEM private key', (pem) =>
      createSecureContext({ key: pem }),
    );
    if (cert.equals(this.cert) && key.equals(this.key)) return false;
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
      throw new Error(`${this.keyFile} is not the key of the first certificate in ${this.certFile}`);
    }
    this.cert = cert;
    this.key = key;
    return true;
  }
}

function readPem(file: string, expected: string, load: (pem: Buffer) => unknown): Buffer {
  try {
    const pem = readFileSync(file);
    load(pem);
    return pem;
  } catch (cause) {
    throw new Error(`cannot read ${expected} from ${file}: ${(cause as Error).message}`, { cause });
  }
}
