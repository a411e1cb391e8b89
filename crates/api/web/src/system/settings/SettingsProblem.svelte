<!-- @component What is wrong with the settings file, if anything is. -->
<script lang="ts">
  import Warning from '../Warning.svelte';
  import { settings } from './settings';

  settings.follow();
  const unknown = $derived(settings.value?.unknown_keys ?? []);
</script>

<!-- The file may have been edited in another window. -->
<svelte:window onfocus={settings.reload} />

{#if settings.value?.problem}
  <Warning>
    <p>
      The settings file cannot be read. Mend <code>settings.toml</code> in the library's folder.
    </p>
    <code>{settings.value.problem}</code>
  </Warning>
{:else if unknown.length > 0}
  <Warning>The settings file has keys that mean nothing here: {unknown.join(', ')}.</Warning>
{/if}

<style>
  code {
    white-space: pre-wrap;
  }
</style>
