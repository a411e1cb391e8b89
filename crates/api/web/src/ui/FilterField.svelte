<!-- @component Narrows a page's list as one types. `/` leads here, and `↓` on to the list. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import { watch } from '../api/watch.svelte';
  import { isCovered, runKey, runPageKey } from './keys';

  interface Props {
    label: string;
    value: string;
    onsearch: (text: string) => void;
    onleave: () => void;
  }

  const { label, value, onsearch, onleave }: Props = $props();

  const PAUSE_MS = 90;
  let input: HTMLInputElement;
  let text = $state('');
  let sent: string | undefined;
  let timer: number | undefined;

  watch(
    () => value,
    () => value !== sent && (text = sent = value),
  );
  onDestroy(() => clearTimeout(timer));

  function searchSoon() {
    clearTimeout(timer);
    timer = window.setTimeout(() => onsearch((sent = text)), PAUSE_MS);
  }

  function clear() {
    text = '';
    searchSoon();
  }
</script>

<svelte:window
  onkeydown={(event) => isCovered() || runPageKey(event, { '/': () => input.select() })}
/>

<input
  bind:this={input}
  bind:value={text}
  class="field"
  type="search"
  aria-label={label}
  aria-keyshortcuts="/"
  placeholder={label}
  autocomplete="off"
  autocapitalize="off"
  spellcheck="false"
  oninput={searchSoon}
  onkeydown={(event) => runKey(event, { ArrowDown: onleave, Escape: text ? clear : onleave })}
/>

<style>
  input {
    flex: 1;
    width: 0;
    min-width: min(30%, 90px);
    max-width: 680px;
    height: calc(var(--control) + 2px);
    margin-right: auto;
    text-overflow: ellipsis;
  }
</style>
