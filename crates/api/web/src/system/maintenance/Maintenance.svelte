<script lang="ts">
  import Line from '../Line.svelte';
  import Panel from '../Panel.svelte';
  import { CLEAN_UPS, type CleanUp } from './clean-ups';
  import PlanDialog from './PlanDialog.svelte';

  let open = $state.raw<CleanUp>();
</script>

<Panel
  title="Clean up the library"
  text="Each shows its plan first, and then does exactly that or nothing. None touches your files."
>
  {#each CLEAN_UPS as cleanUp (cleanUp.operation)}
    <Line name={cleanUp.title} remark={cleanUp.text}>
      <button class="button" onclick={() => (open = cleanUp)}>Preview…</button>
    </Line>
  {/each}
</Panel>

<Panel title="Duplicate files" text="Find identical files, and move the spare copies to the trash.">
  <a class="button" href="#/duplicates">Review duplicates</a>
</Panel>

{#if open}<PlanDialog cleanUp={open} onclose={() => (open = undefined)} />{/if}
