import { Body, Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type ParsedSimulationRequest,
  simulationRequestSchema,
  simulationSchema,
} from '#contracts/simulation.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { SimulationsService } from './simulations.service.js';

@Controller('v1/simulations')
export class SimulationsController {
  constructor(private readonly simulations: SimulationsService) {}

  @Post()
  @Route({
    permission: 'read',
    summary: 'Work out which pods a loss of nodes would strand',
    answer: simulationSchema,
  })
  simulate(
    @Req() { fleet }: FastifyRequest,
    @Body({ schema: simulationRequestSchema }) request: ParsedSimulationRequest,
  ): Promise<LongAnswer> {
    return this.simulations.simulate(fleet, request);
  }
}
