<!-- @component An image's tags as chips, and the field that adds one. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ImageCard } from '../api/client';
  import { navigation } from '../images/navigation.svelte';
  import { fieldQuery } from '../images/view';
  import { marks } from './marks.svelte';
  import TagField from './TagField.svelte';

  /** `onclose` closes the dialog that holds this, if one does. */
  const { image, onclose }: { image: ImageCard; onclose?: () => void } = $props();

  const { tags } = $derived(marks.of(image));
  let field: TagField;

  function remove(tag: string, event: MouseEvent) {
    // The keyboard needs a new place. After a tap, that would bring up the screen's keyboard.
    if (event.detail === 0) field.focus();
    marks.edit(image, { remove_tags: [tag] });
  }

  function search(tag: string) {
    navigation.search(fieldQuery('tag', tag));
    onclose?.();
  }
</script>

{#if tags.length > 0}
  <ul aria-label="Tags">
    {#each tags as tag (tag)}
      <li>
        <button
          class="name truncate"
          dir="auto"
          title="Search for {tag}"
          onclick={() => search(tag)}
        >
          {tag}
        </button>
        <button
          class="remove"
          aria-label="Remove {tag}"
          title="Remove"
          onclick={(event) => remove(tag, event)}
        >
          <X />
        </button>
      </li>
    {/each}
  </ul>
{/if}
<TagField
  bind:this={field}
  taken={tags}
  {onclose}
  onadd={(tag) => marks.edit(image, { add_tags: [tag] })}
/>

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
  }

  button {
    border-radius: inherit;
  }

  .name {
    padding: 0 2px 0 10px;
  }

  .name:hover {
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
