import type { ApiEnablement } from '#domain/kubernetes/objects.js';
import { descriptorOf, type SectionName } from '#domain/snapshot/sections.js';
import { unsupportedVersion } from '#domain/snapshot/section-errors.js';
import { discover, type DiscoveredApi } from '#kube/discovery.js';
import { KubeError } from '#kube/kube-error.js';
import { groupVersionOf } from '#kube/resources.js';
import type { Feeds } from './feed.js';
import { ObjectStore } from './object-store.js';
import type { AgentContext } from './reflector.js';
import { sectionReflector } from './section-reflector.js';
import { Backoff, pause } from './timing.js';

/** The sections whose kind a cluster may or may not serve, each with the store that stands for "none". */
type Discoverable = Map<SectionName, ObjectStore<SectionName>>;

/** Feeds the API enablements from discovery, and watches the kinds that may be absent for as long as they are served. */
export class ServedApis {
  private readonly enablements = new ObjectStore('apiEnablements');
  private readonly discoverable: Discoverable;
  private readonly reflectors = new Map<SectionName, { stopping: AbortController; stopped: Promise<void> }>();

  constructor(
    private readonly context: AgentContext,
    private readonly feeds: Feeds,
    sections: readonly SectionName[],
  ) {
    this.discoverable = new Map(sections.map((name) => [name, new ObjectStore(name)]));
  }

  async run(): Promise<void> {
    const { api, signal, timing } = this.context;
    const backoff = new Backoff(timing);
    while (!signal.aborted) {
      let wait = timing.discovery;
      try {
        this.update(await discover(api));
        const served = this.enablements.items();
        for (const name of this.discoverable.keys()) await this.follow(name, served);
        backoff.reset();
      } catch (thrown) {
        if (signal.aborted) break;
        const error = KubeError.from(thrown, 'InvalidResponse');
        this.feeds.apiEnablements.fail(error);
        for (const name of this.discoverable.keys())
          if (!this.reflectors.has(name)) this.feeds[name].fail(error);
        wait = backoff.next(error);
      }
      await pause(wait, signal);
    }
    for (const name of this.reflectors.keys()) await this.stop(name);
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

  private async follow(name: SectionName, served: ApiEnablement[]): Promise<void> {
    const feed = this.feeds[name];
    const resource = descriptorOf(name).resource!;
    const versions = served
      .filter(({ groupVersion }) => groupVersion.startsWith(`${resource.group}/`))
      .filter(({ resources }) => resources.some(({ kind }) => kind === resource.kind))
      .map(({ groupVersion }) => groupVersion);
    if (!versions.includes(groupVersionOf(resource))) {
      await this.stop(name);
      const none = this.discoverable.get(name)!;
      if (versions.length > 0) feed.fail(unsupportedVersion(resource, versions[0]!));
      else if (feed.store !== none) feed.serve(none);
    } else if (!this.reflectors.has(name)) {
      const stopping = new AbortController();
      const reflector = sectionReflector({ ...this.context, signal: stopping.signal }, feed);
      this.reflectors.set(name, { stopping, stopped: reflector.run() });
    }
  }

  private async stop(name: SectionName): Promise<void> {
    const reflector = this.reflectors.get(name);
    reflector?.stopping.abort();
    await reflector?.stopped;
    this.reflectors.delete(name);
  }
}
