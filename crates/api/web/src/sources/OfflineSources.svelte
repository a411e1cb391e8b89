<!-- @component Names each source that is offline, with the ways to bring it back. -->
<script lang="ts">
  import { sources } from './sources.svelte';

  const offline = $derived(sources.list.filter(({ online }) => !online));
</script>

{#if offline.length > 0}
  <ul aria-label="Offline folders">
    {#each offline as source (source.id)}
      <li>
        <strong title={source.path}>{source.name} is offline</strong>
        <p>Reconnect its drive, or relocate it if it has moved.</p>
        <button
          class="button"
          aria-label="Relocate {source.name}"
          onclick={() => (sources.changing = { action: 'relocate', source })}
        >
          Relocate…
        </button>
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    display: grid;
    flex: none;
    gap: 6px;
    max-height: 40%;
    margin: 0 8px 6px;
    overflow: hidden auto;
  }

  li {
    padding: 8px 10px 10px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--caution) 12%, transparent);
    font-size: 12px;
    overflow-wrap: anywhere;
  }

  strong {
    color: var(--caution);
    font-weight: 600;
  }

  button {
    height: calc(var(--control) - 4px);
    margin-top: 6px;
  }
</style>
