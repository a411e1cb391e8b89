<!-- @component Tags, a category or collections as chips, and the field that adds one. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { tick } from 'svelte';
  import NameField from './NameField.svelte';
  import { NAMES, type NameKind } from './names';

  interface Props {
    kind: NameKind;
    label?: string;
    names: string[];
    onadd: (name: string) => void;
    onremove: (name: string) => void;
    /** Searches for a name. */
    onchoose?: (name: string) => void;
    /** Closes the dialog that holds this, if one does. */
    onclose?: () => void;
  }

  const { kind, label, names, onadd, onremove, onchoose, onclose }: Props = $props();

  const Icon = $derived(NAMES[kind].icon);
  let field = $state<NameField>();

  export const commit = () => field?.commit();

  function remove(name: string, event: MouseEvent) {
    onremove(name);
    // The keyboard needs a new place. After a tap, that would bring up the screen's keyboard.
    if (event.detail === 0) tick().then(() => field?.focus());
  }
</script>

{#if names.length > 0}
  <ul aria-label={NAMES[kind].title}>
    {#each names as name (name)}
      <li>
        {#if kind !== 'tag'}<Icon />{/if}
        {#if onchoose}
          <button
            class="name truncate"
            dir="auto"
            title="Search for {name}"
            onclick={() => onchoose(name)}
          >
            {name}
          </button>
        {:else}
          <span class="name truncate" dir="auto">{name}</span>
        {/if}
        <button
          type="button"
          class="remove"
          aria-label="Remove {name}"
          title="Remove"
          onclick={(event) => remove(name, event)}
        >
          <X />
        </button>
      </li>
    {/each}
  </ul>
{/if}
{#if kind !== 'category' || names.length === 0}
  <NameField bind:this={field} {kind} {label} taken={names} {onclose} onpick={onadd} />
{/if}

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px;
    max-height: 160px;
    overflow: auto;
  }

  li {
    display: flex;
    max-width: 100%;
    height: calc(var(--control) - 6px);
    border-radius: var(--control);
    background: var(--selected);
    font-size: 12px;

    > :global(svg) {
      width: 12px;
      height: 100%;
      margin: 0 -5px 0 9px;
      color: var(--muted);
    }
  }

  button {
    border-radius: inherit;
  }

  .name {
    align-content: center;
    padding: 0 2px 0 10px;
  }

  button.name:hover {
    color: var(--accent);
  }

  .remove {
    display: grid;
    flex: none;
    place-items: center;
    width: calc(var(--control) - 6px);
    color: var(--muted);

    :global(svg) {
      width: 12px;
    }
  }

  .remove:hover {
    background: var(--hover);
    color: var(--text);
  }
</style>
