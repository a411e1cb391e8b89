<script lang="ts">
  import type { Component } from 'svelte';
  import type { HTMLButtonAttributes } from 'svelte/elements';

  interface Props extends HTMLButtonAttributes {
    icon: Component;
    label: string;
    shortcut?: string;
  }

  const { icon: Icon, label, shortcut, class: extra, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={['icon-button', extra]}
  aria-label={label}
  title={shortcut ? `${label} (${shortcut})` : label}
  {...rest}
>
  <Icon />
</button>
