<script lang="ts">
  import Server from '@lucide/svelte/icons/server';
  import { watchHosts } from '../../history/hosts';
  import HostsDialog from '../../history/HostsDialog.svelte';
  import HostState from '../../history/HostState.svelte';
  import Buttons from '../Buttons.svelte';
  import Panel from '../Panel.svelte';
  import Warning from '../Warning.svelte';

  const { hosts, reload } = watchHosts();
  const followed = $derived(hosts.value?.filter(({ state }) => state !== 'off'));
  let changing = $state(false);
</script>

<Panel title="ComfyUI hosts" text="The servers whose runs are recorded in History.">
  <ul>
    {#each followed ?? [] as host (host.id)}
      <li>
        <HostState {host} />
        {#if host.fault}<p class="origin">{host.fault}</p>{/if}
      </li>
    {/each}
  </ul>
  {#if followed?.length === 0}<p>None is followed.</p>{/if}
  {#if hosts.error}<Warning>{hosts.error}</Warning>{/if}
  <Buttons>
    <button class="button" onclick={() => (changing = true)}>
      <Server />
      {followed?.length ? 'Change…' : 'Follow one…'}
    </button>
  </Buttons>
</Panel>

{#if changing}
  <HostsDialog hosts={hosts.value ?? []} onchange={reload} onclose={() => (changing = false)} />
{/if}

<style>
  li {
    padding: 7px 0;
    border-top: 1px solid var(--line);
  }
</style>
