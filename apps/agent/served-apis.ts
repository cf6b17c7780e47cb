import type { ApiEnablement, HyperNode } from '#domain/kubernetes/objects.js';
import { trimHyperNode } from '#domain/kubernetes/trim.js';
import { discover, type DiscoveredApi } from '#kube/discovery.js';
import { KubeError } from '#kube/kube-error.js';
import { HYPER_NODE_API, HYPER_NODES } from '#kube/resources.js';
import type { Feeds } from './feed.js';
import { ObjectStore } from './object-store.js';
import { type AgentContext, Reflector } from './reflector.js';
import { Backoff, pause } from './timing.js';

/** Feeds the API enablements from discovery, and the HyperNodes for as long as their API is served. */
export class ServedApis {
  private readonly enablements = new ObjectStore<ApiEnablement>();
  private readonly noHyperNodes = new ObjectStore<HyperNode>();
  private hyperNodes?: { stopping: AbortController; stopped: Promise<void> };

  constructor(
    private readonly context: AgentContext,
    private readonly feeds: Pick<Feeds, 'apiEnablements' | 'hyperNodes'>,
  ) {}

  async run(): Promise<void> {
    const { api, signal, timing } = this.context;
    const backoff = new Backoff(timing);
    while (!signal.aborted) {
      let wait = timing.discovery;
      try {
        this.update(await discover(api));
        await this.followHyperNodes();
        backoff.reset();
      } catch (thrown) {
        if (signal.aborted) break;
        const error = KubeError.from(thrown, 'InvalidResponse');
        this.feeds.apiEnablements.fail(error);
        if (!this.hyperNodes) this.feeds.hyperNodes.fail(error);
        wait = backoff.next();
      }
      await pause(wait, signal);
    }
    await this.stopHyperNodes();
  }

  private update(apis: DiscoveredApi[]): void {
    const { enablements } = this;
    const registered = new Set(apis.map(({ groupVersion }) => groupVersion));
    const changes = [
      ...enablements.items().map((known) => !registered.has(known.groupVersion) && enablements.delete(known)),
      // A group whose server does not answer keeps the kinds it had.
      ...apis.map(({ groupVersion, resources }) => resources && enablements.put({ groupVersion, resources })),
    ];
    const feed = this.feeds.apiEnablements;
    if (!feed.store || changes.includes(true)) feed.serve(enablements);
  }

  private async followHyperNodes(): Promise<void> {
    const feed = this.feeds.hyperNodes;
    const volcano = this.enablements.items().find(({ groupVersion }) => groupVersion === HYPER_NODE_API);
    if (!volcano?.resources.some(({ kind }) => kind === 'HyperNode')) {
      await this.stopHyperNodes();
      if (feed.store !== this.noHyperNodes) feed.serve(this.noHyperNodes);
    } else if (!this.hyperNodes) {
      const stopping = new AbortController();
      const reflector = new Reflector(
        { ...this.context, signal: stopping.signal },
        { feed, resource: HYPER_NODES, newStore: () => new ObjectStore(trimHyperNode) },
      );
      this.hyperNodes = { stopping, stopped: reflector.run() };
    }
  }

  private async stopHyperNodes(): Promise<void> {
    this.hyperNodes?.stopping.abort();
    await this.hyperNodes?.stopped;
    this.hyperNodes = undefined;
  }
}
