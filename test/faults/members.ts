import { setTimeout as sleep } from 'node:timers/promises';
import { Dice } from '../builders/dice.js';
import { call, SimulatedAgent } from '../support/simulated-agent.js';
import { SimulatedCluster } from '../support/simulated-cluster.js';
import { until } from '../support/service.js';
import type { Model } from './model.js';

const PUSH_TIMEOUT_MS = 2000;
const HOUR = 3_600_000;
const FAILED = { error: { reason: 'Timeout', message: 'injected' } };

/** Many agents, whose clocks are off by hours and whose snapshots fail, double, and arrive late and out of order. */
export class Members {
  readonly names: string[];
  private readonly members: { agent: SimulatedAgent; dice: Dice; oldBodies: Buffer[]; wake?: () => void }[];
  private running: Promise<unknown> = Promise.resolve();
  private stopped = false;

  constructor(
    seed: number,
    count: number,
    private readonly hubs: string[],
    private readonly model: Model,
  ) {
    this.names = Array.from({ length: count }, (_, index) => `member-${index}`);
    this.members = this.names.map((name, index) => ({
      agent: new SimulatedAgent(name, new SimulatedCluster(seed * 1000 + index, { nodes: 6, pods: 150 })),
      dice: new Dice(seed * 1000 + index),
      oldBodies: [],
    }));
  }

  start() {
    this.running = Promise.all(
      this.members.map(async (member) => {
        const { agent, dice, oldBodies } = member;
        while (!this.stopped) {
          if (dice.between(1, 4) > 1) agent.cluster.change();
          const instead = dice.maybe(15, () => dice.pick({ pods: FAILED }, { nodes: FAILED }));
          await this.push(member, instead);
          if (dice.between(1, 5) === 1) void this.replay(agent, dice.pick(agent.body, ...oldBodies), dice);
          await Promise.race([
            sleep(dice.between(500, 1500)),
            new Promise<void>((wake) => (member.wake = wake)),
          ]);
        }
      }),
    );
  }

  reconnectAll() {
    for (const { agent, wake } of this.members) {
      agent.cluster.startOver();
      wake?.();
    }
  }

  async stop() {
    this.stopped = true;
    await this.running;
  }

  /** One more change each, sent until it is acknowledged, and then the oldest whole snapshot once again. */
  async sendLast() {
    await Promise.all(
      this.members.map(async (member) => {
        member.agent.cluster.change();
        await until('an acknowledgement', async () => (await this.push(member)) === 202);
        await this.replay(member.agent, member.oldBodies[0]!, member.dice);
      }),
    );
  }

  private async push({ agent, dice, oldBodies }: Members['members'][number], instead?: object) {
    const { name, cluster } = agent;
    if (!instead) this.model.sending(name, cluster.step, cluster.expectedCpu());
    const date = new Date(Date.now() + dice.between(-12, 12) * HOUR).toUTCString();
    const status = await agent.push(dice.pick(...this.hubs), instead, PUSH_TIMEOUT_MS, { date });
    this.model.answered(`a snapshot of ${name}`, status, [202]);
    if (status === 202 && !instead) this.model.acknowledged(name, cluster.step);
    if (!instead || oldBodies.length > 0) oldBodies.push(agent.body);
    if (oldBodies.length > 10) oldBodies.splice(1, 1);
    return status;
  }

  private async replay({ name }: SimulatedAgent, body: Buffer, dice: Dice) {
    const { status } = await call(
      `${dice.pick(...this.hubs)}/v1/clusters/${name}/snapshots`,
      body,
      PUSH_TIMEOUT_MS,
    );
    this.model.answered(`a late snapshot of ${name}`, status, [202, 409]);
  }
}
