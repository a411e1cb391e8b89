<!-- @component What marking needs on every page: the tag dialog, and a guard for unsaved edits. -->
<script lang="ts">
  import { watch } from '../api/watch.svelte';
  import { fileName } from '../ui/format';
  import Sheet from '../ui/Sheet.svelte';
  import { toast } from '../ui/toast.svelte';
  import { known } from './known.svelte';
  import { marks } from './marks.svelte';
  import { notes } from './notes.svelte';
  import Tags from './Tags.svelte';

  const close = () => (marks.tagging = undefined);

  // A card does not know its tags. They arrive before any edit to them is sent.
  watch(
    () => marks.tagging,
    (image) => image && toast.reportFailure(marks.inTurn(() => known.readImage(image.id))),
  );
</script>

<svelte:window
  onbeforeunload={(event) => (marks.sending || notes.drafts.size > 0) && event.preventDefault()}
  onpopstate={close}
/>

{#if marks.tagging}
  <Sheet title="Tags of {fileName(marks.tagging.path)}" onclose={close}>
    <Tags image={marks.tagging} onclose={close} />
  </Sheet>
{/if}
