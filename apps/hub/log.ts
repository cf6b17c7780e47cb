import type { LoggerService } from '@nestjs/common';
import { type Logger, pino, stdTimeFunctions } from 'pino';

/** The hub's structured log. Requests are logged by route and status, never with headers or bodies. */
export class Log {
  readonly logger: Logger;
  private readonly failing = new Set<string>();

  constructor(level: string) {
    this.logger = pino({
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    });
  }

  /** For work that repeats: logs when it starts to fail and when it recovers, not at every attempt. */
  async attempt(activity: string, work: () => unknown): Promise<boolean> {
    try {
      await work();
      if (this.failing.delete(activity)) this.logger.info({ activity }, 'working again');
      return true;
    } catch (error) {
      if (!this.failing.has(activity))
        this.logger.warn({ activity, error: (error as Error).message }, 'failing');
      this.failing.add(activity);
      return false;
    }
  }

  forNest(): LoggerService {
    return {
      log: (message: unknown) => this.logger.trace(message),
      warn: (message: unknown) => this.logger.warn(message),
      error: (message: unknown) => this.logger.error(message),
    };
  }
}
