import type { Command } from 'commander';
import { addHubFlags, type HubFlags, hubSettings } from '../hub-flags.js';

export function addHubCommand(program: Command): void {
  addHubFlags(program.command('hub').description('run the hub')).action(async (flags: HubFlags) => {
    const settings = hubSettings(flags, process.env);
    const { startHub } = await import('#hub/hub.js');
    const hub = await startHub(settings);
    await new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
    await hub.stop();
    process.exit(0);
  });
}
