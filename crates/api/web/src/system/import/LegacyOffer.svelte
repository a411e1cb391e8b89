<!-- @component Offers to import a Prompt Manager library, until that is done or declined. -->
<script lang="ts">
  import { watch } from '../../api/watch.svelte';
  import { sources } from '../../sources/sources.svelte';
  import Banner from '../../shell/Banner.svelte';
  import { legacy } from './legacy.svelte';
  import LegacyDialog from './LegacyDialog.svelte';

  // Old libraries are looked for beside the sources.
  const count = $derived(sources.list.length);
  watch(() => count, legacy.reload);
</script>

{#if legacy.offered}
  <Banner
    label="Prompt Manager library"
    title="Found a Prompt Manager library."
    text="Bring over its prompts, tags and history?"
    ondismiss={() => legacy.dismiss()}
  >
    <button class="button primary" onclick={() => (legacy.chosen = legacy.offered)}>Import…</button>
  </Banner>
{/if}

{#if legacy.chosen}
  <LegacyDialog {...legacy.chosen} onclose={() => (legacy.chosen = undefined)} />
{/if}
