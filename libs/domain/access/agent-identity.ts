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

/** Two clusters for both of which one token would be good, if there are any. */
export function sharingAnIdentity(
  clusters: readonly { name: string; agent: AgentIdentity }[],
): [string, string] | undefined {
  const owners = new Map<string, string>();
  for (const { name, agent } of clusters) {
    const { tokenSha256, serviceAccount: account } = agent;
    // Self-managed clusters often have one issuer name, and differ only in their keys.
    const signed =
      account && (account.jwks?.keys.map(({ n, x }) => claimOf(account, n ?? x)) ?? [claimOf(account)]);
    for (const claim of [...(tokenSha256 ? [tokenSha256] : []), ...(signed ?? [])]) {
      const other = owners.get(claim) ?? name;
      if (other !== name) return [other, name];
      owners.set(claim, name);
    }
  }
  // The keys that an issuer publishes may be any of those that were uploaded for it.
  for (const { name, agent } of clusters) {
    const other = agent.serviceAccount?.jwks && owners.get(claimOf(agent.serviceAccount));
    if (other) return [other, name];
  }
  return undefined;
}

function claimOf({ issuer, subject, audience }: ServiceAccount, key?: string): string {
  return JSON.stringify([issuer, subject, audience, key]);
}
