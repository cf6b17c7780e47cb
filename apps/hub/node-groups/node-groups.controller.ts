import { Body, Controller, Delete, Get, Param, Put, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { clusterParams } from '#contracts/cluster.js';
import {
  countedGroupListSchema,
  type NodeGroup,
  nodeGroupListSchema,
  nodeGroupParams,
  nodeGroupQuery,
  nodeGroupSchema,
  nodeGroupSpecSchema,
  type ParsedNodeGroupSpec,
} from '#contracts/node-group.js';
import type { JsonAnswer, LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { NodeGroupsService } from './node-groups.service.js';

type Named = { name: string };

@Controller('v1')
export class NodeGroupsController {
  constructor(private readonly groups: NodeGroupsService) {}

  @Get('node-groups')
  @Route({ permission: 'read', summary: "List the hub's node groups", answer: nodeGroupListSchema })
  list(@Req() { fleet }: FastifyRequest): LongAnswer {
    return this.groups.list(fleet);
  }

  @Get('node-groups/:name')
  @Route({ permission: 'read', summary: "Get a node group's definition", answer: nodeGroupSchema })
  get(@Req() { fleet }: FastifyRequest, @Param({ schema: nodeGroupParams }) { name }: Named): NodeGroup {
    return this.groups.get(fleet, name);
  }

  @Put('node-groups/:name')
  @Route({
    permission: 'administer',
    summary: 'Define (201) or replace a node group',
    answer: nodeGroupSchema,
  })
  put(
    @Req() { caller }: FastifyRequest,
    @Param({ schema: nodeGroupParams }) { name }: Named,
    @Body({ schema: nodeGroupSpecSchema }) spec: ParsedNodeGroupSpec,
  ): Promise<JsonAnswer> {
    return this.groups.put(name, spec, caller);
  }

  @Delete('node-groups/:name')
  @Route({ permission: 'administer', summary: 'Remove a node group' })
  remove(
    @Req() { caller }: FastifyRequest,
    @Param({ schema: nodeGroupParams }) { name }: Named,
  ): Promise<void> {
    return this.groups.remove(name, caller);
  }

  @Get('clusters/:name/node-groups')
  @Route({
    permission: 'read',
    summary: 'Count the node groups in a cluster',
    answer: countedGroupListSchema,
  })
  count(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: Named,
    @Query({ schema: nodeGroupQuery }) { groupBy }: { groupBy?: string },
  ): Promise<LongAnswer> {
    return this.groups.count(fleet, name, groupBy);
  }
}
