<script lang="ts">
  import { onMount } from 'svelte';
  import { formatTime } from '../../ui/format';
  import { legacy } from './legacy.svelte';
  import Panel from '../Panel.svelte';

  let path = $state('');

  onMount(() => void legacy.reload());

  function choose(event: SubmitEvent) {
    event.preventDefault();
    legacy.chosen = { path };
  }
</script>

<Panel
  title="Switch from Prompt Manager"
  text="Brings over a library of the Python Prompt Manager, which is left as it is. You see what would happen first."
>
  <ul>
    {#each legacy.found as found (found.id)}
      <li>
        <div>
          <code>{found.path}</code>
          <p class="muted">
            Last written {formatTime(found.modified)}{found.imported ? ' · imported' : ''}
          </p>
        </div>
        <button class="button" onclick={() => (legacy.chosen = found)}>
          {found.imported ? 'Import again…' : 'Import…'}
        </button>
      </li>
    {/each}
  </ul>
  <form onsubmit={choose}>
    <input
      class="field"
      aria-label="Path of an old library"
      placeholder="Path of a prompts.db, or of a ComfyUI folder"
      spellcheck="false"
      bind:value={path}
    />
    <button class="button" disabled={!path.trim()}>Preview…</button>
  </form>
</Panel>

<style>
  li,
  form {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px;
  }

  li {
    margin-bottom: 12px;
    overflow-wrap: anywhere;
  }

  div,
  input {
    flex: 1 1 160px;
    min-width: 0;
  }
</style>
