import { oidcConfigSchema } from '#contracts/oidc-config.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import type { OidcSettings } from '#hub/settings.js';
import { fileLabel, readManifests } from './read.js';

export async function readOidcConfig(file: string, env: NodeJS.ProcessEnv): Promise<OidcSettings> {
  const documents = await readManifests([file]);
  const refuse = (why: string): never => {
    throw new Error(`${fileLabel(file)}: ${why}`);
  };
  if (documents.length !== 1) refuse(`expected one document, but found ${documents.length}`);
  const { manifest } = documents[0]!;
  if ('clientSecret' in manifest) refuse('give the client secret in FLEETGAUGE_OIDC_CLIENT_SECRET');
  // Some providers' ids are numbers too long for YAML to keep.
  if (typeof manifest.clientId === 'number' && !Number.isSafeInteger(manifest.clientId))
    refuse('clientId: put it in quotes');
  const { data, error } = oidcConfigSchema.safeParse(manifest);
  if (error) return refuse(describeFieldErrors(fieldErrors(error)));
  return { ...data, clientSecret: env.FLEETGAUGE_OIDC_CLIENT_SECRET?.trim() || undefined };
}
