import { Body, Controller, Delete, Get, Headers, Param, Post, Put, Query } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { clusterListQuery } from '#contracts/cluster-query.js';
import {
  apiEnablementListSchema,
  clusterListSchema,
  clusterParams,
  clusterSchema,
  nodeListSchema,
  pageQuery,
  registrationSchema,
} from '#contracts/cluster.js';
import { nodePoolListSchema } from '#contracts/node-pool.js';
import { type NodeDetails, nodeDetailsSchema, nodeParams, pendingListSchema } from '#contracts/usage.js';
import type { JsonAnswer, LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { type ClusterListQuery, ClusterListService } from './cluster-list.service.js';
import { ContentsService, type NodeListQuery } from './contents.service.js';
import { type RegistrationRequest, RegistryService } from './registry.service.js';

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
  list(@Query({ schema: clusterListQuery }) query: ClusterListQuery): Promise<LongAnswer> {
    return this.clusters.list(query);
  }

  @Get(':name')
  @Route({ permission: 'read', summary: 'Get a cluster', answer: clusterSchema })
  get(@Param({ schema: clusterParams }) { name }: Named): JsonAnswer {
    return this.clusters.get(name);
  }

  @Get(':name/nodes')
  @Route({ permission: 'read', summary: "List a cluster's nodes", answer: nodeListSchema })
  nodes(
    @Param({ schema: clusterParams }) { name }: Named,
    @Query({ schema: pageQuery }) query: NodeListQuery,
  ): Promise<LongAnswer> {
    return this.contents.nodes(name, query);
  }

  @Get(':name/nodes/:node')
  @Route({ permission: 'read', summary: 'Get a node, with what occupies it', answer: nodeDetailsSchema })
  node(@Param({ schema: nodeParams }) { name, node }: Named & { node: string }): Promise<NodeDetails> {
    return this.contents.node(name, node);
  }

  @Get(':name/node-pools')
  @Route({ permission: 'read', summary: "List a cluster's node pools", answer: nodePoolListSchema })
  nodePools(@Param({ schema: clusterParams }) { name }: Named): LongAnswer {
    return this.contents.nodePools(name);
  }

  @Get(':name/pending')
  @Route({
    permission: 'read',
    summary: "List a cluster's unbound pods by workload",
    answer: pendingListSchema,
  })
  pending(@Param({ schema: clusterParams }) { name }: Named): LongAnswer {
    return this.contents.pending(name);
  }

  @Get(':name/api-enablements')
  @Route({
    permission: 'read',
    summary: 'List the APIs that a cluster serves',
    answer: apiEnablementListSchema,
  })
  apiEnablements(@Param({ schema: clusterParams }) { name }: Named): LongAnswer {
    return this.contents.apiEnablements(name);
  }

  @Put(':name')
  @ApiHeader({
    name: 'if-match',
    required: false,
    description: "The cluster's ETag. The answer is 412 if its registration has changed since.",
  })
  @Route({ permission: 'administer', summary: 'Register (201) or update a cluster', answer: clusterSchema })
  put(
    @Param({ schema: clusterParams }) { name }: Named,
    @Body({ schema: registrationSchema.default({}) }) request: RegistrationRequest,
    @Headers('if-match') ifMatch?: string,
  ): Promise<JsonAnswer> {
    return this.registry.put(name, request, ifMatch);
  }

  @Delete(':name')
  @Route({ permission: 'administer', summary: 'Remove a cluster, with its tokens, reservations and history' })
  remove(@Param({ schema: clusterParams }) { name }: Named): Promise<void> {
    return this.registry.remove(name);
  }

  @Post(':name/rebind')
  @Route({
    permission: 'administer',
    summary: "Forget a cluster's UID, so that the next snapshot binds it anew",
  })
  rebind(@Param({ schema: clusterParams }) { name }: Named): Promise<void> {
    return this.registry.rebind(name);
  }
}
