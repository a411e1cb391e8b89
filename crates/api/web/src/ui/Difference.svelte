<!-- @component One of two compared texts, with the words marked that the other lacks. -->
<script lang="ts">
  import { wordDifference } from './word-difference';

  interface Props {
    texts: [string, string];
    /** Which of the two is shown. */
    shown: 0 | 1;
  }

  const { texts, shown }: Props = $props();
</script>

{#each wordDifference(...texts)[shown] as { text, differs }, index (index)}
  {#if differs}<mark>{text}</mark>{:else}{text}{/if}
{/each}

<style>
  mark {
    border-radius: 3px;
    background: color-mix(in srgb, var(--caution) 32%, transparent);
    color: inherit;
  }
</style>
