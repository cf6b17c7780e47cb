import { Body, Controller, Delete, Get, Param, Post } from '@nestjs/common';
import { idParams } from '#contracts/scalars.js';
import {
  type IssuedToken,
  issuedTokenSchema,
  type TokenList,
  tokenListSchema,
  tokenRequestSchema,
} from '#contracts/token.js';
import { Route } from '../http/route.js';
import { type TokenRequest, TokensService } from './tokens.service.js';

@Controller('v1/tokens')
export class TokensController {
  constructor(private readonly tokens: TokensService) {}

  @Post()
  @Route({ permission: 'administer', summary: 'Issue a token', status: 201, answer: issuedTokenSchema })
  issue(@Body({ schema: tokenRequestSchema }) request: TokenRequest): Promise<IssuedToken> {
    return this.tokens.issue(request);
  }

  @Get()
  @Route({ permission: 'administer', summary: 'List tokens, without their secrets', answer: tokenListSchema })
  list(): TokenList {
    return this.tokens.list();
  }

  @Delete(':id')
  @Route({ permission: 'administer', summary: 'Revoke a token' })
  revoke(@Param({ schema: idParams }) { id }: { id: string }): Promise<void> {
    return this.tokens.revoke(id);
  }
}
