<script lang="ts">
  import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark';
  import Search from '@lucide/svelte/icons/search';
  import X from '@lucide/svelte/icons/x';
  import { onDestroy } from 'svelte';
  import { watch } from '../api/watch.svelte';
  import { frame } from '../shell/frame.svelte';
  import IconButton from '../ui/IconButton.svelte';
  import { runKey } from '../ui/keys';
  import Popover from '../ui/Popover.svelte';
  import { navigation } from './navigation.svelte';
  import SearchHelp from './SearchHelp.svelte';

  const { onleave }: { onleave: () => void } = $props();

  const PAUSE_MS = 70;
  let input: HTMLInputElement;
  let text = $state('');
  let timer: number | undefined;
  /** The search that the present spell of typing last made; a spell is one history entry. */
  let typed: string | undefined;

  watch(
    () => navigation.view.q,
    (q) => {
      if (q === typed) return;
      clearTimeout(timer);
      [text, typed] = [q, undefined];
    },
  );
  onDestroy(() => clearTimeout(timer));

  function search() {
    clearTimeout(timer);
    if (text === navigation.view.q) return;
    if (typed === undefined) navigation.filter({ q: text });
    else navigation.refine({ q: text });
    typed = text;
  }

  function searchSoon() {
    clearTimeout(timer);
    timer = window.setTimeout(search, PAUSE_MS);
  }

  function finish() {
    search();
    typed = undefined;
  }

  function replaceWith(query: string) {
    finish();
    text = query;
    finish();
    input.focus();
  }

  function focusOnSlash(event: KeyboardEvent) {
    const typing = event.target instanceof HTMLInputElement && event.target.type !== 'range';
    if (!typing && !document.querySelector(':modal')) runKey(event, { '/': () => input.select() });
  }
</script>

<svelte:window onkeydown={focusOnSlash} />

<search>
  <Search />
  <input
    bind:this={input}
    bind:value={text}
    class={['field', { 'two-tools': text || !frame.narrow }]}
    type="search"
    aria-label="Search"
    aria-keyshortcuts="/"
    placeholder={frame.narrow ? 'Search' : 'Search prompts, models, seeds…'}
    autocomplete="off"
    autocapitalize="off"
    spellcheck="false"
    oninput={searchSoon}
    onblur={() => (typed = undefined)}
    onkeydown={(event) =>
      runKey(event, {
        Enter: finish,
        ArrowDown: onleave,
        Escape: () => (text ? replaceWith('') : onleave()),
      })}
  />
  <div class="tools">
    {#if text}
      <IconButton icon={X} label="Clear the search" onclick={() => replaceWith('')} />
    {:else if !frame.narrow}
      <kbd aria-hidden="true">/</kbd>
    {/if}
    <Popover icon={CircleQuestionMark} label="Search syntax" width={500}>
      {#snippet children(close)}
        <SearchHelp
          onpick={(example) => {
            close();
            replaceWith(`${text} ${example}`.trim());
          }}
        />
      {/snippet}
    </Popover>
  </div>
</search>

<style>
  search {
    position: relative;
    display: flex;
    flex: 1;
    align-items: center;
    min-width: 0;
    max-width: 680px;
    margin-right: auto;
    --icon-room: 32px;

    > :global(svg) {
      position: absolute;
      left: 10px;
      color: var(--muted);
      pointer-events: none;
    }
  }

  input {
    width: 100%;
    height: calc(var(--control) + 2px);
    padding: 0 var(--control) 0 var(--icon-room);
    text-overflow: ellipsis;
  }

  .two-tools {
    padding-right: calc(2 * var(--control));
  }

  .tools {
    position: absolute;
    right: 1px;
    display: flex;
    align-items: center;
  }

  kbd {
    margin-right: 2px;
    padding: 0 6px;
    border: 1px solid var(--line);
    border-radius: 4px;
    color: var(--muted);
    font: 11px/17px var(--mono);
  }

  @media (width < 320px) {
    search {
      --icon-room: 8px;

      > :global(svg) {
        display: none;
      }
    }
  }
</style>
