<script lang="ts" module>
  import type { Anchor } from '../gallery/geometry';

  /** The list as it was when a prompt was opened from it. */
  let left: { hash: string; anchor?: Anchor } = { hash: '#/library' };
</script>

<script lang="ts">
  import { router } from '../shell/router.svelte';
  import { libraryHash, parseList, parsePrompt, type PromptView } from './address';
  import PromptList from './PromptList.svelte';
  import PromptPage from './PromptPage.svelte';

  const place = $derived(parsePrompt(router.query));

  function onopen(view: PromptView) {
    left = { hash: libraryHash(parseList(router.query)), anchor: router.anchor };
    router.push(libraryHash(view));
  }
</script>

{#if place}
  {#key place.prompt}
    <PromptPage id={place.prompt} onback={() => router.push(left.hash, { anchor: left.anchor })} />
  {/key}
{:else}
  <PromptList {onopen} />
{/if}
