<!-- @component The fields that a prompt and a variant have in common. -->
<script lang="ts">
  import Chips from '../marks/Chips.svelte';
  import { hasName } from '../marks/edit';
  import Stars from '../marks/Stars.svelte';
  import type { Draft } from './draft';

  let { draft = $bindable(), autofocus = false }: { draft: Draft; autofocus?: boolean } = $props();

  let category: Chips;
  let tags: Chips;

  /** Takes in a name that was typed without Enter. */
  export function commit() {
    category.commit();
    tags.commit();
  }
</script>

<label class="labelled">
  <span class="eyebrow">Title</span>
  <!-- svelte-ignore a11y_autofocus -->
  <input class="field" dir="auto" {autofocus} bind:value={draft.title} />
</label>
<div class="labelled">
  <span class="eyebrow">Category</span>
  <Chips
    bind:this={category}
    kind="category"
    names={draft.category ? [draft.category] : []}
    onadd={(name) => (draft.category = name)}
    onremove={() => (draft.category = '')}
  />
</div>
<div class="labelled">
  <span class="eyebrow">Tags</span>
  <Chips
    bind:this={tags}
    kind="tag"
    names={draft.tags}
    onadd={(name) => hasName(draft.tags, name) || draft.tags.push(name)}
    onremove={(name) => (draft.tags = draft.tags.filter((tag) => tag !== name))}
  />
</div>
<label class="labelled">
  <span class="eyebrow">Notes</span>
  <textarea class="field" dir="auto" bind:value={draft.notes}></textarea>
</label>
<Stars rating={draft.rating} onrate={(rating) => (draft.rating = rating)} />
