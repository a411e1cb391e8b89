<!-- @component The runs that reported an image, for the inspector. -->
<script lang="ts">
  import type { ImageDetail } from '../api/client';
  import Section from '../inspector/Section.svelte';
  import { formatTime } from '../ui/format';
  import { historyHash } from './address';
  import Dot from './Dot.svelte';
  import { OUTCOMES } from './runs';

  const { runs }: { runs: ImageDetail['runs'] } = $props();
</script>

<Section title={runs.length > 1 ? 'Runs' : 'Run'}>
  {#each runs as { id, at, outcome, cached } (id)}
    <p>
      <Dot {outcome} {cached} />
      <a class="link" href={historyHash({ run: id })}>{formatTime(at)}</a>
      <span class="count">{cached ? 'Cached' : OUTCOMES[outcome]}</span>
    </p>
  {/each}
</Section>

<style>
  p {
    display: flex;
    align-items: center;
    gap: 8px;
    min-height: 24px;
  }
</style>
