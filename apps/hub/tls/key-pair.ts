import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContextOptions } from 'node:tls';

/** A certificate and key, as their files last held a matching pair, and perhaps the CA of the clients. */
export class KeyPair {
  cert: Buffer = Buffer.alloc(0);
  key: Buffer = Buffer.alloc(0);
  private ca?: Buffer;

  constructor(
    private readonly certFile: string,
    private readonly keyFile: string,
    private readonly clientCaFile?: string,
  ) {
    this.reload();
  }

  get context(): SecureContextOptions {
    return { cert: this.cert, key: this.key, ca: this.ca };
  }

  /** Whether the pair has changed. Throws, and keeps the pair, if the files are unusable. */
  reload(): boolean {
    const cert = readPem(this.certFile, 'a PEM certificate', (pem) => createSecureContext({ cert: pem }));
    const key = readPem(this.keyFile, 'an unencrypted PEM private key', (pem) =>
      createSecureContext({ key: pem }),
    );
    const { clientCaFile: caFile } = this;
    const ca = caFile ? readPem(caFile, 'a PEM certificate', (pem) => new X509Certificate(pem)) : undefined;
    if (cert.equals(this.cert) && key.equals(this.key) && (!ca || ca.equals(this.ca!))) return false;
    if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
      throw new Error(`${this.keyFile} is not the key of the first certificate in ${this.certFile}`);
    }
    this.cert = cert;
    this.key = key;
    this.ca = ca;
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
