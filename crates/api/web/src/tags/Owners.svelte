<!-- @component All that carries a name. -->
<script lang="ts">
  import type { Resource } from '../api/resource.svelte';
  import Failure from '../ui/Failure.svelte';
  import { formatCount } from '../ui/format';
  import Loading from '../ui/Loading.svelte';
  import type { Impact } from './vocabulary';

  const { impact, retry }: { impact: Resource<Impact>; retry: () => void } = $props();

  const NOUNS = {
    images: 'image',
    hidden_images: 'missing or trashed image',
    parents: 'prompt',
    other_prompts: 'other prompt',
    active_variants: 'variant',
    archived_variants: 'archived variant',
  };

  const owners = $derived(
    Object.entries(NOUNS).flatMap(([key, noun]) => {
      const count = impact.value?.[key as keyof typeof NOUNS];
      return count ? formatCount(count, noun) : [];
    }),
  );
</script>

{#if impact.error}
  <Failure what="The impact" error={impact.error} {retry} />
{:else if !impact.value}
  <Loading />
{:else if owners.length > 0}
  <p>It is on <strong>{new Intl.ListFormat('en-GB').format(owners)}</strong>.</p>
{:else}
  <p>Nothing has it.</p>
{/if}

<style>
  strong {
    font-weight: 600;
  }
</style>
