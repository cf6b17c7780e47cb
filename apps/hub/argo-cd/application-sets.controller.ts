import { Body, Controller, Delete, Get, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  applicationSetListSchema,
  applicationSetParams,
  type GeneratorAnswer,
  generatorAnswerSchema,
  type GeneratorRequest,
  generatorRequestSchema,
  type ParsedGeneratorRequest,
} from '#contracts/application-set.js';
import { canonicalJson } from '#domain/ordering.js';
import { digestOf } from '#store/payload.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { ChoicesService } from './choices.service.js';
import { GeneratorService } from './generator.service.js';

@Controller()
export class ApplicationSetsController {
  constructor(
    private readonly generator: GeneratorService,
    private readonly choices: ChoicesService,
  ) {}

  @Post('api/v1/getparams.execute')
  @Route({
    permission: 'reserve',
    summary: "Argo CD's plugin generator: a placement that is remembered",
    answer: generatorAnswerSchema,
  })
  generate(
    @Body({ schema: generatorRequestSchema }) body: ParsedGeneratorRequest,
    @Req() request: FastifyRequest,
  ): Promise<GeneratorAnswer> {
    const { parameters } = (request.body as GeneratorRequest).input;
    return this.generator.generate(request, body, digestOf(canonicalJson(parameters)));
  }

  @Get('v1/application-sets')
  @Route({
    permission: 'reserve',
    summary: "List the generator's remembered choices",
    answer: applicationSetListSchema,
  })
  list(@Req() request: FastifyRequest): Promise<LongAnswer> {
    return this.choices.list(request);
  }

  @Delete('v1/application-sets/:name')
  @Route({
    permission: 'reserve',
    summary: 'Forget a choice, so that the next poll places the application anew',
  })
  forget(
    @Req() request: FastifyRequest,
    @Param({ schema: applicationSetParams }) { name }: { name: string },
  ): Promise<void> {
    return this.choices.forget(request, name);
  }
}
