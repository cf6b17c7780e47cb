import type { Logger } from 'pino';
import type { Stored } from '#kube/core-messages.js';
import type { KubeApi } from '#kube/kube-api.js';
import { KubeError } from '#kube/kube-error.js';
import { checkReached, list, watch } from '#kube/list-and-watch.js';
import type { Resource } from '#kube/resources.js';
import type { Feed } from './feed.js';
import type { AgentMetrics } from './metrics.js';
import type { SectionStore } from './section-store.js';
import { Backoff, pause, type Timing } from './timing.js';

/** What the parts of one agent share. */
export interface AgentContext {
  api: KubeApi;
  logger: Logger;
  metrics: AgentMetrics;
  timing: Timing;
  signal: AbortSignal;
}

export interface Reflected<Item> {
  feed: Feed;
  resource: Resource<Item>;
  newStore: () => SectionStore<Item>;
  /** Awaited between the end of a list and its publication. */
  beforeServing?: () => Promise<void>;
}

/** Keeps a feed equal to a collection in the cluster, and fails the feed when it cannot be sure of that. */
export class Reflector<Item extends Stored> {
  private readonly backoff: Backoff;
  private resourceVersion = '';
  private listsBegun = 0;
  /** Set from the moment a watch breaks until a watch or a list shows the content to be current. */
  private watchFailure?: { error: KubeError; timer: NodeJS.Timeout };

  constructor(
    private readonly context: AgentContext,
    private readonly target: Reflected<Item>,
  ) {
    this.backoff = new Backoff(context.timing);
  }

  async run(): Promise<void> {
    const { signal, timing } = this.context;
    const { feed } = this.target;
    const afterRefusal = new Backoff({
      firstRetry: timing.longestRetry,
      longestRetry: timing.longestRefusedRetry,
    });
    while (!signal.aborted) {
      let error: KubeError | undefined;
      try {
        const store = await this.list();
        afterRefusal.reset();
        await this.follow(store);
      } catch (thrown) {
        error = KubeError.from(thrown, 'InternalError');
        this.clearWatchFailure();
        if (!signal.aborted) feed.fail(error);
      }
      const isRefused = feed.isOptional && (error?.status === 403 || error?.status === 404);
      await pause((isRefused ? afterRefusal : this.backoff).next(error), signal);
    }
    this.clearWatchFailure();
  }

  private async list(): Promise<SectionStore<Item>> {
    const { api, metrics, signal } = this.context;
    const { feed, resource, newStore, beforeServing } = this.target;
    const store = newStore();
    metrics.lists.inc({ section: feed.name });
    // Only the first list may come from the server's cache, as in client-go: a later one must not go back in time.
    // The cache answers in one page, which is too much memory unless it is protobuf and so decoded as it arrives.
    const mayLag = this.listsBegun++ === 0 && resource.protobuf !== undefined;
    this.resourceVersion = await list(api, resource, (item) => store.put(item), { mayLag, signal });
    await beforeServing?.();
    signal.throwIfAborted();
    this.clearWatchFailure();
    feed.serve(store);
    return store;
  }

  /** Returns when only a new list can bring the store up to date. */
  private async follow(store: SectionStore<Item>): Promise<void> {
    const { logger, metrics, signal, timing } = this.context;
    const { feed } = this.target;
    // Once the feed has failed, resuming would pass the store off as current while it catches up.
    while (feed.store === store && !signal.aborted) {
      try {
        await this.watchOnce(store);
      } catch (thrown) {
        const error = KubeError.from(thrown, 'InternalError');
        if (signal.aborted) return;
        metrics.watchFailures.inc({ section: feed.name });
        logger.debug({ section: feed.name, reason: error.reason, detail: error.message }, 'watch broke');
        if (error.status === 401 || error.status === 403) throw error;
        const timer =
          this.watchFailure?.timer ?? setTimeout(() => feed.fail(this.watchFailure!.error), timing.grace);
        this.watchFailure = { error, timer };
        // 410: the resourceVersion is too old. 504: it is too new, as after a restore of etcd.
        if (error.status === 410 || error.status === 504) return;
        await pause(this.backoff.next(error), signal);
      }
    }
  }

  private async watchOnce(store: SectionStore<Item>): Promise<void> {
    const { api, metrics, signal, timing } = this.context;
    const { feed, resource } = this.target;
    const timeoutSeconds = Math.ceil((this.watchFailure ? timing.trialWatch : timing.watch) / 1000);
    const silenceMs = timeoutSeconds * 1000 + timing.watchSlack;
    const { resourceVersion } = this;
    const events = metrics.watchEvents.labels(feed.name);
    const startedAt = performance.now();

    await watch(api, resource, { resourceVersion, timeoutSeconds, silenceMs, signal }, ({ type, object }) => {
      if (feed.store !== store) throw new KubeError('Expired', 'the watch came back too late', 410);
      events.inc();
      if (type !== 'BOOKMARK' && (type === 'DELETED' ? store.delete(object) : store.put(object)))
        feed.changed();
      this.resourceVersion = object.metadata.resourceVersion ?? this.resourceVersion;
      if (this.resourceVersion !== resourceVersion) this.clearWatchFailure();
    });

    if (performance.now() - startedAt < Math.min(1000, timeoutSeconds * 500)) {
      throw new KubeError('WatchClosed', `the watch of ${resource.path} was closed as soon as it began`);
    }
    if (this.resourceVersion === resourceVersion) {
      await checkReached(api, resource, { resourceVersion, silenceMs: timing.watchSlack, signal });
    }
    this.clearWatchFailure();
    this.backoff.reset();
  }

  private clearWatchFailure(): void {
    clearTimeout(this.watchFailure?.timer);
    this.watchFailure = undefined;
  }
}
