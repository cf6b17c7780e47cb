import { Body, Controller, Delete, Get, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { idParams } from '#contracts/scalars.js';
import {
  type Identity,
  identitySchema,
  type IssuedToken,
  issuedTokenSchema,
  type TokenList,
  tokenListSchema,
  tokenRequestSchema,
} from '#contracts/token.js';
import { Route } from '../http/route.js';
import { identityOf, type TokenRequest, TokensService } from './tokens.service.js';

@Controller('v1')
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Post('tokens')
  @Route({ permission: 'administer', summary: 'Issue a token', status: 201, answer: issuedTokenSchema })
  issue(
    @Body({ schema: tokenRequestSchema }) request: TokenRequest,
    @Req() { caller }: FastifyRequest,
  ): Promise<IssuedToken> {
    return this.tokens.issue(request, caller);
  }

  @Get('tokens')
  @Route({ permission: 'administer', summary: 'List tokens, without their secrets', answer: tokenListSchema })
  list(): Promise<TokenList> {
    return this.tokens.list();
  }

  @Delete('tokens/:id')
  @Route({ permission: 'administer', summary: 'Revoke a token' })
  revoke(
    @Param({ schema: idParams }) { id }: { id: string },
    @Req() { caller }: FastifyRequest,
  ): Promise<void> {
    return this.tokens.revoke(id, caller);
  }

  @Get('whoami')
  @Route({ permission: 'read', summary: "The caller's role, team and scope", answer: identitySchema })
  whoami(@Req() { caller }: FastifyRequest): Identity {
    return identityOf(caller);
  }
}
