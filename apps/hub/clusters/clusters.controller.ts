import { Body, Controller, Delete, Get, Param, Post, Put, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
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
import { FleetCache } from '../fleet/fleet-cache.js';
import { Route } from '../http/route.js';
import { TaggedJson } from '../http/tagged-json.js';
import { type ClusterListQuery, ClusterListService } from './cluster-list.service.js';
import { ContentsService, type NodeListQuery } from './contents.service.js';
import { type RegistrationRequest, RegistryService } from './registry.service.js';

type Named = { name: string };

@Controller('v1/clusters')
export class ClustersController {
  constructor(
    private readonly fleet: FleetCache,
    private readonly clusters: ClusterListService,
    private readonly contents: ContentsService,
    private readonly registry: RegistryService,
  ) {}

  @Get()
  @Route({ permission: 'read', summary: 'List clusters', answer: clusterListSchema })
  async list(
    @Query({ schema: clusterListQuery }) query: ClusterListQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    (await this.clusters.list(query)).send(reply);
  }

  @Get(':name')
  @Route({ permission: 'read', summary: 'Get a cluster', answer: clusterSchema })
  get(@Param({ schema: clusterParams }) { name }: Named, @Res() reply: FastifyReply): void {
    this.fleet.get(name).json(Date.now()).send(reply);
  }

  @Get(':name/nodes')
  @Route({ permission: 'read', summary: "List a cluster's nodes", answer: nodeListSchema })
  nodes(
    @Param({ schema: clusterParams }) { name }: Named,
    @Query({ schema: pageQuery }) query: NodeListQuery,
    @Res() reply: FastifyReply,
  ): void {
    TaggedJson.of(this.contents.nodes(name, query)).send(reply);
  }

  @Get(':name/api-enablements')
  @Route({
    permission: 'read',
    summary: 'List the APIs that a cluster serves',
    answer: apiEnablementListSchema,
  })
  apiEnablements(@Param({ schema: clusterParams }) { name }: Named, @Res() reply: FastifyReply): void {
    TaggedJson.of(this.contents.apiEnablements(name)).send(reply);
  }

  @Put(':name')
  @Route({ permission: 'administer', summary: 'Register (201) or update a cluster', answer: clusterSchema })
  async put(
    @Param({ schema: clusterParams }) { name }: Named,
    @Body({ schema: registrationSchema.default({}) }) request: RegistrationRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { created, cluster } = await this.registry.put(name, request);
    await reply.status(created ? 201 : 200).send(cluster);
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
