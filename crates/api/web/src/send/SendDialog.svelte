<!-- @component Sends one prompt, or its pair, to a node in ComfyUI. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Sheet from '../ui/Sheet.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import type { Offer, Sending } from './choices';
  import { send } from './send.svelte';
  import SendForm from './SendForm.svelte';
  import Windows from './Windows.svelte';

  const props: { offer: Offer } = $props();

  const { side, text, other } = untrack(() => props.offer);
  const texts =
    side === 'positive' ? { positive: text, negative: other } : { positive: other, negative: text };
  let sending = $state<Sending>(side);
  let failure = $state<string>();

  const onclose = () => (send.offer = undefined);
</script>

<Sheet title="Send to ComfyUI" {onclose}>
  {#if failure}
    <p role="alert" {@attach (alert) => alert.scrollIntoView({ block: 'nearest' })}>{failure}</p>
  {/if}
  <Windows>
    {#snippet children(canvas, reload)}
      {#if other !== undefined}
        <div>
          <Tabs
            label="What to send"
            current={sending}
            onchoose={(chosen) => (sending = chosen)}
            tabs={[
              { id: 'positive', title: 'Positive' },
              { id: 'negative', title: 'Negative' },
              { id: 'pair', title: 'Both' },
            ]}
          />
        </div>
      {/if}
      {#key sending}<SendForm {canvas} {sending} {texts} bind:failure {reload} {onclose} />{/key}
    {/snippet}
  </Windows>
</Sheet>

<style>
  p {
    padding: 8px 10px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--negative) 12%, transparent);
    color: var(--negative);
    overflow-wrap: anywhere;
  }

  div {
    height: calc(var(--control) + 4px);
    margin-top: -6px;
    border-bottom: 1px solid var(--line);
  }
</style>
