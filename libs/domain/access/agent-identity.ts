/** A JSON Web Key's public fields. */
export type PublicKey = Partial<
  Record<'kty' | 'kid' | 'alg' | 'use' | 'n' | 'e' | 'crv' | 'x' | 'y', string>
>;

export interface ServiceAccount {
  issuer: string;
  subject: string;
  audience: string;
  /** Without it, the keys are found through the issuer's discovery document. */
  jwks?: { keys: PublicKey[] };
}

/** Who may report on a cluster without a token that the hub has made. This is stored data. */
export interface AgentIdentity {
  tokenSha256?: string;
  serviceAccount?: ServiceAccount;
}

/** A token that is good for two identities has one of these in common. */
export function claimsOf({ tokenSha256, serviceAccount }: AgentIdentity): string[] {
  const claims = tokenSha256 ? [tokenSha256] : [];
  if (!serviceAccount) return claims;
  const { issuer, subject, audience, jwks } = serviceAccount;
  // Self-managed clusters often have one issuer name, and differ only in their keys.
  const signers = jwks?.keys.map(({ n, x }) => n ?? x) ?? ['discovery'];
  return [...claims, ...signers.map((signer) => JSON.stringify([issuer, subject, audience, signer]))];
}
