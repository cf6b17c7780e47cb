import { Injectable } from '@nestjs/common';
import type { NodeGroup, ParsedNodeGroupSpec } from '#contracts/node-group.js';
import { oldestAge } from '#domain/cluster/cluster-contents.js';
import { listByLabel, type ListedGroup, listGroups } from '#domain/node-groups/group-figures.js';
import { checkMembers } from '#domain/node-groups/members.js';
import { sortedBy } from '#domain/ordering.js';
import type { Steps } from '#domain/steps.js';
import type { NodeGroupRecord } from '#store/repositories/registry.js';
import { Store } from '#store/store.js';
import type { FleetView } from '../scope/fleet-view.js';
import type { Caller } from '../auth/caller.js';
import { Fitter, RESERVED_UNKNOWN } from '../fit/fitter.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { JsonAnswer, listAnswer, type LongAnswer } from '../http/answers.js';
import { putNodeGroups, removeNodeGroup } from '../registry/node-group-edits.js';
import { TimeSlice, until } from '../time-slice.js';
import { GroupDefinitions, PATTERN_BUDGET_MS } from './group-definitions.js';
import { unknownGroup } from './known-groups.js';

@Injectable()
export class NodeGroupsService {
  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
    private readonly definitions: GroupDefinitions,
    private readonly fitter: Fitter,
  ) {}

  list(fleet: FleetView): LongAnswer {
    return listAnswer({
      items: sortedBy(fleet.nodeGroups.values(), ({ name }) => name).map(describe),
      advice: ({ name }) => `Get the others one by one; the next is ${name}.`,
    });
  }

  get(fleet: FleetView, name: string): NodeGroup {
    const record = fleet.nodeGroups.get(name);
    if (!record) throw unknownGroup(name);
    return describe(record);
  }

  async put(name: string, spec: ParsedNodeGroupSpec, by: Caller): Promise<JsonAnswer> {
    await new TimeSlice().run(checkMembers(spec.members));
    const [applied] = await this.store.registry.edit(by, (edit) => putNodeGroups(edit, [{ name, spec }]));
    await this.sync.catchUp();
    return JsonAnswer.ofPut(applied!.outcome === 'created', JSON.stringify({ name, ...spec }));
  }

  async remove(name: string, by: Caller): Promise<void> {
    if (!(await this.store.registry.edit(by, (edit) => removeNodeGroup(edit, name))))
      throw unknownGroup(name);
    await this.sync.catchUp();
  }

  count(fleet: FleetView, cluster: string, groupBy: string | undefined): Promise<LongAnswer> {
    return new TimeSlice().run(this.listCounted(fleet, cluster, groupBy));
  }

  private *listCounted(fleet: FleetView, cluster: string, groupBy: string | undefined): Steps<LongAnswer> {
    const reserved = yield* this.fitter.reservedByNode(fleet.get(cluster), Date.now());
    const contents = { ...fleet.get(cluster).contents(Date.now()), reserved };
    const { nodes, state } = contents;
    const { items, warnings } = groupBy
      ? listByLabel(contents, groupBy)
      : listGroups(contents, this.definitions.all, this.definitions.cache);
    const reported = items.some(({ source }) => source === 'cluster') ? contents.hyperNodes : undefined;
    if (!nodes) warnings.push('No list of nodes has arrived yet.');
    if (state && !reserved) warnings.push(RESERVED_UNKNOWN);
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
