import type { Snapshot } from '#contracts/snapshot.js';
import { wholeBody } from '#kube/body-parser.js';
import type { KubeError } from '#kube/kube-error.js';
import type { AgentContext } from './reflector.js';
import { pause } from './timing.js';

/** A check that waited longer would leave the last answer standing, and hold back a finished list. */
const PROMPTLY = { silenceMs: 5000, longestWaitSeconds: 1 };

type Facts = Pick<Snapshot, 'clusterUid' | 'kubernetesVersion' | 'healthy'>;

/** Which cluster this is, its version, and whether its API server is ready. */
export class MemberStatus {
  /** Absent until the first check has ended. */
  facts?: Facts;
  private checking?: Promise<void>;
  private hasWarnedOfUid = false;

  constructor(
    private readonly context: AgentContext,
    private readonly changed: () => void,
  ) {}

  async run(): Promise<void> {
    const { signal, timing } = this.context;
    while (!signal.aborted) {
      await this.check();
      await pause(timing.healthCheck, signal);
    }
  }

  check(): Promise<void> {
    return (this.checking ??= this.ask().finally(() => (this.checking = undefined)));
  }

  private async ask(): Promise<void> {
    const [healthy, version, uid] = await Promise.all([this.isReady(), this.version(), this.uid()]);
    const before = this.facts;
    this.facts = { healthy, kubernetesVersion: version, clusterUid: uid ?? before?.clusterUid };
    // The hub counts pods by the version's rules, so one missed answer must not unset it.
    this.facts.kubernetesVersion ??= before?.kubernetesVersion;
    if (JSON.stringify(this.facts) !== JSON.stringify(before)) this.changed();
  }

  /** Undefined if the server will not say: the hub then judges by the sections. */
  private isReady(): Promise<boolean | undefined> {
    return this.context.api
      .stream('GET', '/readyz', { accept: '*/*', ...PROMPTLY }, () => wholeBody(String))
      .then(
        () => true,
        ({ status = 0 }: KubeError) => (status >= 400 && status < 500 ? undefined : false),
      );
  }

  private version(): Promise<string | undefined> {
    return this.context.api
      .request<{ gitVersion?: string }>('GET', '/version', PROMPTLY)
      .then(({ gitVersion }) => gitVersion)
      .catch(() => undefined);
  }

  private uid(): Promise<string | undefined> {
    const { api, logger } = this.context;
    return api
      .request<{ metadata: { uid: string } }>('GET', '/api/v1/namespaces/kube-system', PROMPTLY)
      .then(({ metadata }) => metadata.uid)
      .catch(({ status, message }: KubeError) => {
        if (status !== 403 || this.hasWarnedOfUid) return undefined;
        this.hasWarnedOfUid = true;
        logger.warn(
          { detail: message },
          'without the cluster UID, the hub cannot tell this cluster from another',
        );
        return undefined;
      });
  }
}
