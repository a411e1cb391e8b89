<!-- @component A file's settings. Their source is said once if they share it, else on each row. -->
<script lang="ts">
  import type { Generation } from '../api/client';
  import CopyButton from '../ui/CopyButton.svelte';
  import { settingsOf } from './facts';
  import Facts from './Facts.svelte';
  import { ORIGINS } from './origins';
  import Section from './Section.svelte';

  interface Props {
    file: Generation;
    /** The prompts and settings as A1111 text. */
    text?: string | null;
  }

  const { file, text }: Props = $props();

  const facts = $derived(settingsOf(file));
  const origins = $derived([...new Set(facts.flatMap(({ origin }) => origin ?? []))]);
</script>

{#if facts.length > 0 || text}
  <Section title="Settings">
    {#snippet action()}
      {#if text}<CopyButton {text} what="settings as A1111 text" label="Copy settings" />{/if}
    {/snippet}
    <Facts {facts} origins={origins.length > 1} />
    {#each origins as origin (origin)}
      <p class="origin">
        {#if origins.length > 1}<span class="tag">{ORIGINS[origin].word}</span>{/if}
        {ORIGINS[origin].sentence}
      </p>
    {/each}
  </Section>
{/if}
