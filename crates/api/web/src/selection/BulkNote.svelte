<!-- @component Gives many images the same note, or clears theirs. -->
<script lang="ts">
  import Sheet from '../ui/Sheet.svelte';

  interface Props {
    /** How many, in words. */
    images: string;
    onedit: (change: { note: string | null }) => void;
    onclose: () => void;
  }

  const { images, onedit, onclose }: Props = $props();

  let text = $state('');

  function save(note: string | null) {
    onedit({ note });
    onclose();
  }
</script>

<Sheet title="Note of {images}" {onclose}>
  <p class="muted">It replaces any note that they have.</p>
  <!-- svelte-ignore a11y_autofocus -->
  <textarea class="field" aria-label="Note" dir="auto" maxlength="10000" autofocus bind:value={text}
  ></textarea>
  <footer>
    <button class="button primary" disabled={!text.trim()} onclick={() => save(text)}>Save</button>
    <button class="button" onclick={() => save(null)}>Clear their notes</button>
  </footer>
</Sheet>

<style>
  textarea {
    height: 110px;
    padding-block: 6px;
    background: var(--canvas);
    resize: vertical;
  }

  footer {
    display: flex;
    flex-flow: row-reverse wrap;
    justify-content: space-between;
    gap: 8px;
  }
</style>
