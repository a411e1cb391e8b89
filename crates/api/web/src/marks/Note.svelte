<!-- @component An image's note, which is saved when it is left. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import type { ImageCard } from '../api/client';
  import { runKey } from '../ui/keys';
  import { marks } from './marks.svelte';
  import { notes } from './notes.svelte';

  const props: { image: ImageCard } = $props();

  // The last save comes after the inspector has moved on to another image.
  const image = untrack(() => props.image);
  const draft = $derived(notes.drafts.get(image.id));
  const save = () => notes.save(image);
  let field: HTMLTextAreaElement;

  onMount(() => {
    notes.shown = image.id;
    return () => {
      if (notes.shown === image.id) notes.shown = undefined;
      save();
    };
  });
</script>

<!-- A phone that switches to another app does not take the focus from the field. -->
<svelte:document onvisibilitychange={save} />

<textarea
  bind:this={field}
  bind:value={() => draft?.text ?? marks.of(image).note ?? '', (text) => notes.type(image, text)}
  class="field"
  aria-label="Note"
  placeholder="Add a note"
  dir="auto"
  onblur={save}
  onkeydown={(event) => runKey(event, { Escape: () => field.blur() })}></textarea>

{#if draft?.rival}
  {const theirs = $derived(draft.rival.note)}
  <div class="problem" role="alert">
    <p>This note was {theirs ? 'changed elsewhere, to:' : 'removed elsewhere.'}</p>
    {#if theirs}<blockquote dir="auto">{theirs}</blockquote>{/if}
    <button class="button" onclick={() => notes.overrule(image, draft.text)}>Keep mine</button>
    <button class="button" onclick={() => notes.drafts.delete(image.id)}>Use the other</button>
    {#if theirs && draft.text}
      <button class="button" onclick={() => notes.overrule(image, `${theirs}\n\n${draft.text}`)}>
        Keep both
      </button>
    {/if}
  </div>
{:else if draft?.error}
  <div class="problem" role="alert">
    <p>This note is not saved. {draft.error}</p>
    <button class="button" onclick={save}>Try again</button>
    <button class="button" onclick={() => notes.drafts.delete(image.id)}>Discard</button>
  </div>
{/if}

<style>
  textarea {
    height: auto;
    min-height: var(--control);
    max-height: 200px;
    padding-block: calc((var(--control) - 1lh) / 2 - 1px);
    background: var(--canvas);
    resize: vertical;
  }

  @supports (field-sizing: content) {
    textarea {
      field-sizing: content;
      resize: none;
    }
  }

  .problem {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    padding: 9px 10px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--caution) 12%, transparent);
    font-size: 12px;
    overflow-wrap: anywhere;
  }

  p {
    width: 100%;
    color: var(--caution);
  }

  blockquote {
    width: 100%;
    max-height: 160px;
    padding: 6px 9px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--canvas);
    font-size: 13px;
    white-space: pre-wrap;
  }

  button {
    flex: 1;
    padding: 0 8px;
  }
</style>
