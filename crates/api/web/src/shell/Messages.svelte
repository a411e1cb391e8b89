<!-- @component The toast and the state of the connection. A dialog mounts its own, as it covers the page's. -->
<script lang="ts" module>
  const mounted = $state<string[]>([]);
</script>

<script lang="ts">
  import Unplug from '@lucide/svelte/icons/unplug';
  import { onMount } from 'svelte';
  import { live } from '../api/live.svelte';
  import Work from '../selection/Work.svelte';
  import { toast } from '../ui/toast.svelte';

  const { bottom = 16 }: { bottom?: number } = $props();

  const id = $props.id();
  onMount(() => {
    mounted.push(id);
    return () => void mounted.splice(mounted.indexOf(id), 1);
  });
</script>

<div role="status" style:bottom="{bottom}px">
  {#if mounted.at(-1) === id}
    {#if live.lost}
      <p class="floating lost"><Unplug /> Lost contact with the server. Reconnecting…</p>
    {/if}
    <Work />
    {#if toast.message}
      <p class="floating">
        {toast.message}
        {#if toast.undoable}<button class="link" onclick={() => toast.undo()}>Undo</button>{/if}
      </p>
    {/if}
  {/if}
</div>

<style>
  div {
    position: absolute;
    inset: auto 12px;
    display: grid;
    justify-items: center;
    gap: 8px;
    pointer-events: none;
  }

  p {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 9px 14px;
    overflow-wrap: anywhere;
  }

  button {
    flex: none;
    margin: -9px -14px -9px 0;
    padding: 9px 14px 9px 8px;
    font-weight: 600;
    pointer-events: auto;
  }

  .lost {
    color: var(--caution);
  }
</style>
