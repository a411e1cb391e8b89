<!-- @component What a page or panel shows in place of its content: empty, failed or waiting. -->
<script lang="ts">
  import type { Component, Snippet } from 'svelte';

  interface Props {
    icon: Component;
    title: string;
    text?: string;
    failure?: boolean;
    children?: Snippet;
  }

  const { icon: Icon, title, text, failure = false, children }: Props = $props();
</script>

<div class="notice" role={failure ? 'alert' : undefined}>
  <span class={['badge', { failure }]}><Icon /></span>
  <h2>{title}</h2>
  {#if text}<p class="muted">{text}</p>{/if}
  {#if children}<div class="actions">{@render children()}</div>{/if}
</div>

<style>
  .notice {
    display: flex;
    flex-direction: column;
    align-items: center;
    gap: 6px;
    width: min(500px, 100%);
    margin: auto;
    padding: 32px 16px 10vh;
    overflow-wrap: anywhere;
    text-align: center;
  }

  .badge {
    display: flex;
    margin-bottom: 10px;
    padding: 15px;
    border-radius: 16px;
    background: var(--well);
    color: var(--muted);

    :global(svg) {
      width: 26px;
      height: 26px;
      stroke-width: 1.5;
    }
  }

  .failure {
    color: var(--negative);
  }

  h2 {
    font-size: 17px;
    font-weight: 600;
  }

  p {
    text-wrap: balance;
  }

  .actions {
    display: flex;
    flex-wrap: wrap;
    justify-content: center;
    gap: 8px;
    width: 100%;
    margin-top: 14px;
  }

  @container (height < 440px) {
    .notice {
      padding-block: 0;
    }

    .badge {
      display: none;
    }
  }
</style>
