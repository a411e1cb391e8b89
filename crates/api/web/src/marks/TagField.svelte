<!-- @component Takes a tag's name, suggesting those of the library. -->
<script lang="ts">
  import { api, body } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import { formatNumber } from '../ui/format';
  import { runKey } from '../ui/keys';
  import { hasTag } from './edit';

  interface Props {
    taken: string[];
    onadd: (tag: string) => void;
    /** In a dialog: closes it. The field then starts with the focus. */
    onclose?: () => void;
  }

  const { taken, onadd, onclose }: Props = $props();

  const SHOWN = 6;
  const ASKED = 30;
  const id = $props.id();
  const found = new Resource<{ items: { name: string; images: number }[] }>();
  let input: HTMLInputElement;
  let text = $state('');
  let focused = $state(false);
  /** By name, so that suggestions which arrive late cannot change the choice. */
  let chosen = $state<string>();

  const typed = $derived(text.trim());
  const options = $derived(
    (focused ? (found.value?.items ?? []) : [])
      .filter(({ name }) => !hasTag(taken, name))
      .slice(0, SHOWN),
  );
  const active = $derived(options.findIndex(({ name }) => name === chosen));

  watch(
    () => focused && typed,
    (q) => {
      chosen = undefined;
      if (q === false) return found.clear();
      const params = { query: { q, limit: ASKED } };
      found.load((signal) => body(api.GET('/api/v1/tags', { params, signal })));
    },
  );

  function add(tag: string) {
    [text, chosen] = ['', undefined];
    if (tag) onadd(tag);
    else leave();
  }

  export function focus() {
    input.focus();
  }

  const leave = () => (onclose ? onclose() : input.blur());
  const keys = {
    ArrowDown: () => (chosen = options[active + 1]?.name),
    ArrowUp: () => (chosen = options[(active < 0 ? options.length : active) - 1]?.name),
    Enter: () => add(options[active]?.name ?? typed),
    Escape: () => add(''),
  };
</script>

<div>
  <!-- svelte-ignore a11y_autofocus -->
  <input
    bind:this={input}
    bind:value={text}
    bind:focused
    class="field"
    role="combobox"
    aria-label="Add a tag"
    aria-autocomplete="list"
    aria-controls={id}
    aria-expanded={options.length > 0}
    aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
    placeholder="Add a tag"
    dir="auto"
    autocomplete="off"
    autocapitalize="off"
    enterkeyhint="done"
    autofocus={Boolean(onclose)}
    onkeydown={(event) => runKey(event, keys)}
  />
  <ul
    {id}
    role="listbox"
    aria-label="Suggestions"
    class={{ floating: !onclose }}
    hidden={options.length === 0}
    onmousedown={(event) => event.preventDefault()}
  >
    {#each options as { name, images }, index (name)}
      <!-- The field keeps the focus, and has the keys. -->
      <!-- svelte-ignore a11y_click_events_have_key_events -->
      <li
        id="{id}-{index}"
        role="option"
        aria-selected={index === active}
        onclick={() => add(name)}
      >
        <span class="truncate" dir="auto">{name}</span>
        <span class="count">{formatNumber(images)}</span>
      </li>
    {/each}
  </ul>
</div>

<style>
  div {
    position: relative;
  }

  input {
    width: 100%;
    background: var(--canvas);
  }

  ul {
    margin-top: 4px;
  }

  .floating {
    position: absolute;
    inset: 100% 0 auto;
    z-index: 1;
    padding: 4px;
  }

  li {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    height: calc(var(--control) - 2px);
    padding: 0 10px;
    border-radius: var(--radius);
    cursor: pointer;
  }

  li:hover {
    background: var(--hover);
  }

  li[aria-selected='true'] {
    background: var(--selected);
  }
</style>
