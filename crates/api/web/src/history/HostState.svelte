<script lang="ts">
  import { formatNumber } from '../ui/format';
  import { addressOf } from './hosts';
  import type { Host } from './runs';

  const { host }: { host: Host } = $props();

  const STATES = {
    connecting: 'Connecting',
    connected: 'Connected',
    unreachable: 'Unreachable',
    off: 'Not followed',
  };
  const queued = $derived(host.state === 'connected' ? host.running + host.pending : 0);
</script>

<span class="host">
  <span class="light {host.state}"></span>
  <span class="truncate">{addressOf(host)}</span>
  <span class="count">{queued ? `${formatNumber(queued)} in its queue` : STATES[host.state]}</span>
</span>

<style>
  .host {
    display: flex;
    align-items: center;
    gap: 6px;
    min-width: 0;
  }

  .light {
    flex: none;
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--muted);
  }

  .connected {
    background: var(--positive);
  }

  .unreachable {
    background: var(--caution);
  }
</style>
