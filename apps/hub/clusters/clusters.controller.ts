import { Body, Controller, Delete, Get, Headers, Param, Post, Put, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ApiHeader } from '@nestjs/swagger';
import { clusterListQuery } from '#contracts/cluster-query.js';
import {
  apiEnablementListSchema,
  clusterListSchema,
  clusterParams,
  clusterSchema,
  nodeListSchema,
  pageQuery,
  type ParsedRegistration,
  registrationSchema,
} from '#contracts/cluster.js';
import { nodePoolListSchema } from '#contracts/node-pool.js';
import { type NodeDetails, nodeDetailsSchema, nodeParams, pendingListSchema } from '#contracts/usage.js';
import type { JsonAnswer, LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { RegistryService } from '../registry/registry.service.js';
import { type ClusterListQuery, ClusterListService } from './cluster-list.service.js';
import { ContentsService, type NodeListQuery } from './contents.service.js';

type Named = { name: string };

@Controller('v1/clusters')
export class ClustersController {
  constructor(
    private readonly clusters: ClusterListService,
    private readonly contents: ContentsService,
    private readonly registry: RegistryService,
  ) {}

  @Get()
  @Route({ permission: 'read', summary: 'List clusters', answer: clusterListSchema })
  list(
    @Req() { fleet }: FastifyRequest,
    @Query({ schema: clusterListQuery }) query: ClusterListQuery,
  ): Promise<LongAnswer> {
    return this.clusters.list(fleet, query);
  }

  @Get(':name')
  @Route({ permission: 'read', summary: 'Get a cluster', answer: clusterSchema })
  get(@Req() { fleet }: FastifyRequest, @Param({ schema: clusterParams }) { name }: Named): JsonAnswer {
    return this.clusters.get(fleet, name);
  }

  @Get(':name/nodes')
  @Route({ permission: 'read', summary: "List a cluster's nodes", answer: nodeListSchema })
  nodes(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: Named,
    @Query({ schema: pageQuery }) query: NodeListQuery,
  ): Promise<LongAnswer> {
    return this.contents.nodes(fleet, name, query);
  }

  @Get(':name/nodes/:node')
  @Route({ permission: 'read', summary: 'Get a node, with what occupies it', answer: nodeDetailsSchema })
  node(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: nodeParams }) { name, node }: Named & { node: string },
  ): Promise<NodeDetails> {
    return this.contents.node(fleet, name, node);
  }

  @Get(':name/node-pools')
  @Route({ permission: 'read', summary: "List a cluster's node pools", answer: nodePoolListSchema })
  nodePools(@Req() { fleet }: FastifyRequest, @Param({ schema: clusterParams }) { name }: Named): LongAnswer {
    return this.contents.nodePools(fleet, name);
  }

  @Get(':name/pending')
  @Route({
    permission: 'read',
    summary: "List a cluster's unbound pods by workload",
    answer: pendingListSchema,
  })
  pending(@Req() { fleet }: FastifyRequest, @Param({ schema: clusterParams }) { name }: Named): LongAnswer {
    return this.contents.pending(fleet, name);
  }

  @Get(':name/api-enablements')
  @Route({
    permission: 'read',
    summary: 'List the APIs that a cluster serves',
    answer: apiEnablementListSchema,
  })
  apiEnablements(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: Named,
  ): LongAnswer {
    return this.contents.apiEnablements(fleet, name);
  }

  @Put(':name')
  @ApiHeader({
    name: 'if-match',
    required: false,
    description: "The cluster's ETag. The answer is 412 if its registration has changed since.",
  })
  @Route({ permission: 'administer', summary: 'Register (201) or update a cluster', answer: clusterSchema })
  put(
    @Req() request: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: Named,
    @Body({ schema: registrationSchema.default({}) }) fields: ParsedRegistration,
    @Headers('if-match') ifMatch?: string,
  ): Promise<JsonAnswer> {
    return this.registry.put(request, name, fields, ifMatch);
  }

  @Delete(':name')
  @Route({ permission: 'administer', summary: 'Remove a cluster, with its tokens, reservations and history' })
  remove(@Req() request: FastifyRequest, @Param({ schema: clusterParams }) { name }: Named): Promise<void> {
    return this.registry.remove(request, name);
  }

  @Post(':name/rebind')
  @Route({
    permission: 'administer',
    summary: "Forget a cluster's UID, so that the next snapshot binds it anew",
  })
  rebind(@Req() request: FastifyRequest, @Param({ schema: clusterParams }) { name }: Named): Promise<void> {
    return this.registry.rebind(request, name);
  }
}
