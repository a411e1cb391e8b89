<!-- @component One role's text in a run: as it was typed and, where that differs, as it was encoded. -->
<script lang="ts">
  import PromptBlock from '../inspector/PromptBlock.svelte';
  import Difference from '../ui/Difference.svelte';
  import type { Context } from './runs';

  interface Props {
    side: 'positive' | 'negative';
    context: Context;
    href?: string;
  }

  const { side, context, href }: Props = $props();

  const { raw, effective } = $derived(context[side]);
  const opposite = $derived(context[side === 'positive' ? 'negative' : 'positive']);
  const shown = (text: typeof raw) =>
    text ? { status: 'resolved' as const, text: text.text } : { status: 'unresolved' as const };
  const ORIGINS = { recorded: 'Reported by the node.', inferred: 'Read from the graph.' };
</script>

{#if raw && raw.text !== effective?.text}
  <PromptBlock
    {side}
    title="{side}, as typed"
    prompt={shown(raw)}
    other={shown(opposite.raw)}
    {href}
  />
  <div>
    <PromptBlock
      {side}
      title="{side}, as encoded"
      prompt={shown(effective)}
      other={shown(opposite.effective)}
    >
      <Difference texts={[raw.text, effective?.text ?? '']} shown={1} />
    </PromptBlock>
    {#if effective}<p class="origin">{ORIGINS[effective.provenance]}</p>{/if}
  </div>
{:else}
  <PromptBlock {side} prompt={shown(effective)} other={shown(opposite.effective)} {href} />
{/if}
