import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { type AgentOptions, startAgent } from '#agent/agent.js';
import { startRecordingHub } from './recording-hub.js';

/** The agent's periods, shortened so that a test can sit through several. */
export const BRISK = {
  heartbeat: 300,
  pushGap: 50,
  watch: 1000,
  trialWatch: 1000,
  healthCheck: 300,
  discovery: 300,
  firstRetry: 50,
  longestRetry: 400,
  longestRefusedRetry: 400,
};

/** An agent in this process that reports to a recording hub, until the test ends. */
export async function recordedAgent(
  kubeconfig: string,
  timing: AgentOptions['timing'] = {},
  skipSections?: AgentOptions['skipSections'],
) {
  const hub = await startRecordingHub();
  const logger = pino({ level: 'silent' });
  const agent = await startAgent({
    cluster: 'test',
    hub: hub.options,
    kubeconfig,
    logger,
    skipSections,
    timing: { ...BRISK, ...timing },
  });
  onTestFinished(() => agent.stop().then(hub.close));
  return hub;
}
