<!-- @component A titled list in the sidebar, with one button beside its heading. -->
<script lang="ts">
  import type { ComponentProps, Snippet } from 'svelte';
  import IconButton from '../ui/IconButton.svelte';

  interface Props extends ComponentProps<typeof IconButton> {
    title: string;
    children: Snippet;
  }

  const { title, children, ...button }: Props = $props();
</script>

<section aria-label={title}>
  <header>
    <h2 class="eyebrow">{title}</h2>
    <IconButton {...button} />
  </header>
  {@render children()}
</section>

<style>
  section {
    display: flex;
    flex: none;
    flex-direction: column;
    max-height: 26%;
    border-top: 1px solid var(--line);
  }

  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: 4px 8px 4px 16px;
  }
</style>
