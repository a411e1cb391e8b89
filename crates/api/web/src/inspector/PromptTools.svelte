<!-- @component What can be done with a prompt's text, wherever one is shown. -->
<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';

  interface Props {
    side: 'positive' | 'negative';
    text: string;
    compact?: boolean;
    tabindex?: number;
  }

  const { side, ...rest }: Props = $props();
</script>

<CopyButton what="the {side} prompt" {...rest} />
