<!-- @component The line above the runs: how many there are, the filters that are set, and the hosts. -->
<script lang="ts">
  import { formatCount } from '../ui/format';
  import ListSummary from '../ui/ListSummary.svelte';
  import type { HistoryView } from './address';
  import { addressOf } from './hosts';
  import HostState from './HostState.svelte';
  import { OUTCOMES, type Host } from './runs';

  interface Props {
    view: HistoryView;
    hosts: Host[];
    total: number | undefined;
    onchange: (change: HistoryView) => void;
    onhosts: () => void;
  }

  const { view, hosts, total, onchange, onhosts }: Props = $props();

  const host = $derived(hosts.find(({ id }) => id === view.host));
  const names = $derived({
    outcome: view.outcome && OUTCOMES[view.outcome],
    host: view.host && (host ? addressOf(host) : 'One host'),
    from: view.from && `From ${view.from}`,
    to: view.to && `To ${view.to}`,
    prompt: view.prompt && 'One prompt',
  });
</script>

<ListSummary title="History" count={total === undefined ? '' : formatCount(total, 'run')} id="runs">
  {#snippet children(filter)}
    {#each Object.entries(names) as [field, name] (field)}
      {#if name}{@render filter(name, () => onchange({ [field]: undefined }))}{/if}
    {/each}
    <span class="hosts">
      {#each hosts.filter(({ state }) => state !== 'off') as host (host.id)}
        <button onclick={onhosts}><HostState {host} /></button>
      {/each}
    </span>
  {/snippet}
</ListSummary>

<style>
  .hosts {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 14px;
    min-width: 0;
    margin-left: auto;
  }

  button {
    max-width: 100%;
    font-size: 12px;
  }
</style>
