<!-- @component Shows a reading once it is there, or why it is not. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import Loading from '../ui/Loading.svelte';
  import type { Reading } from './reading';
  import Warning from './Warning.svelte';

  const { from, children }: { from: Reading<T>; children: Snippet<[T]> } = $props();
</script>

{#if from.error}
  <Warning>{from.error} <button class="link" onclick={from.reload}>Try again</button></Warning>
{/if}
{#if from.value !== undefined}
  {@render children(from.value)}
{:else if !from.error}
  <Loading />
{/if}
