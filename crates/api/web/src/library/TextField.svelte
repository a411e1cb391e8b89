<!-- @component Where a prompt is typed. -->
<script lang="ts">
  import type { HTMLTextareaAttributes } from 'svelte/elements';

  interface Props extends HTMLTextareaAttributes {
    side: 'positive' | 'negative';
    value: string;
  }

  let { side, value = $bindable(), ...rest }: Props = $props();
</script>

<label class="labelled">
  <span class="eyebrow" style:color="var(--{side})">{side}</span>
  <textarea class="field" dir="auto" autocapitalize="off" bind:value {...rest}></textarea>
</label>
