import { Injectable } from '@nestjs/common';
import type { NodeGroup, ParsedNodeGroupSpec } from '#contracts/node-group.js';
import { oldestAge } from '#domain/cluster/cluster-contents.js';
import { InvalidInput } from '#domain/invalid-input.js';
import type { HyperNode } from '#domain/kubernetes/objects.js';
import { listByLabel, type ListedGroup, listGroups } from '#domain/node-groups/group-figures.js';
import { checkHierarchy } from '#domain/node-groups/hierarchy.js';
import { checkMembers } from '#domain/node-groups/members.js';
import { sortedBy } from '#domain/ordering.js';
import type { NodeGroupRecord } from '#store/repositories/node-groups.js';
import { Store } from '#store/store.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { JsonAnswer, listAnswer, type LongAnswer } from '../http/answers.js';
import { HttpProblem } from '../http/problem.js';
import { TimeSlice, until } from '../time-slice.js';
import { GroupDefinitions, hyperNodeOf, PATTERN_BUDGET_MS } from './group-definitions.js';

const MAX_GROUPS = 1000;

const unknownGroup = (name: string): HttpProblem =>
  new HttpProblem(404, `no node group named "${name}" is defined`);

@Injectable()
export class NodeGroupsService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly definitions: GroupDefinitions,
  ) {}

  /** Refuses with 404 unless the hub defines the group or some cluster reports it. */
  mustExist(name: string, now: number): void {
    if (this.fleet.nodeGroups.has(name)) return;
    const isReported = this.fleet.list().some((cluster) => cluster.contents(now).hyperNodes?.value.get(name));
    if (!isReported) throw unknownGroup(name);
  }

  list(): LongAnswer {
    return listAnswer({
      items: sortedBy(this.fleet.nodeGroups.values(), ({ name }) => name).map(describe),
      advice: ({ name }) => `Get the others one by one; the next is ${name}.`,
    });
  }

  get(name: string): NodeGroup {
    const record = this.fleet.nodeGroups.get(name);
    if (!record) throw unknownGroup(name);
    return describe(record);
  }

  async put(name: string, spec: ParsedNodeGroupSpec): Promise<JsonAnswer> {
    await new TimeSlice().run(checkMembers(spec.members));
    const outcome = await this.store.nodeGroups.put({ name, spec }, (others) => {
      if (others.length >= MAX_GROUPS)
        throw new InvalidInput(`a hub holds at most ${MAX_GROUPS} node groups`);
      checkHierarchy([{ name, spec }, ...others].map(nestingOf));
    });
    await this.sync.catchUp();
    return JsonAnswer.ofPut(outcome, JSON.stringify({ name, ...spec }));
  }

  async remove(name: string): Promise<void> {
    if (!(await this.store.nodeGroups.remove(name))) throw unknownGroup(name);
    await this.sync.catchUp();
  }

  count(cluster: string, groupBy: string | undefined): LongAnswer {
    const contents = this.fleet.get(cluster).contents(Date.now());
    const { nodes, state } = contents;
    const { items, warnings } = groupBy
      ? listByLabel(contents, groupBy)
      : listGroups(contents, this.definitions.all, this.definitions.cache);
    const reported = items.some(({ source }) => source === 'cluster') ? contents.hyperNodes : undefined;
    if (!nodes) warnings.push('No list of nodes has arrived yet.');
    const ages = nodes && { ...oldestAge(nodes, state, reported), nodeCounts: oldestAge(nodes, reported) };
    return listAnswer({
      items: prepared(items, warnings),
      json: (group) => JSON.stringify(group.count()),
      rest: () => ({ ...ages, warnings }),
      advice: ({ name }) => `The first that is missing is ${name}.`,
    });
  }
}

/** Gives each group once its patterns have been run. It stops with a warning when the time for that is spent. */
async function* prepared(groups: ListedGroup[], warnings: string[]): AsyncGenerator<ListedGroup> {
  const [slice, deadline] = [new TimeSlice(), performance.now() + PATTERN_BUDGET_MS];
  for (const group of groups) {
    if (group.prepare && !(await slice.run(until(deadline, group.prepare())))) {
      warnings.push(
        `The groups from ${group.name} on are missing, since patterns are still being matched. Ask again.`,
      );
      return;
    }
    yield group;
  }
}

function describe({ name, spec: { tier = 0, members = [] } }: NodeGroupRecord): NodeGroup {
  return { name, tier, members };
}

/** The group without its nodes, which have no part in a cycle and whose patterns are slow to compile. */
function nestingOf({ name, spec }: NodeGroupRecord): HyperNode {
  return hyperNodeOf({ name, spec: { members: spec.members?.filter(({ type }) => type === 'HyperNode') } });
}
