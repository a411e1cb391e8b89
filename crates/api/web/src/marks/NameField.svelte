<!-- @component Takes the name of a tag, category or collection, suggesting those of the library. -->
<script lang="ts">
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import { formatNumber } from '../ui/format';
  import { runKey } from '../ui/keys';
  import { hasName } from './edit';
  import { NAMES, suggest, type NameKind, type Suggestion } from './names';

  interface Props {
    kind: NameKind;
    label?: string;
    /** Names that are not worth suggesting. */
    taken?: string[];
    onpick: (name: string) => void;
    /** In a dialog: closes it. The field then starts with the focus. */
    onclose?: () => void;
  }

  const { kind, label = NAMES[kind].prompt, taken = [], onpick, onclose }: Props = $props();

  const SHOWN = 6;
  const id = $props.id();
  const found = new Resource<Suggestion[]>();
  let input: HTMLInputElement;
  let text = $state('');
  let focused = $state(false);
  /** By name, so that suggestions which arrive late cannot change the choice. */
  let chosen = $state<string>();

  const typed = $derived(text.trim());
  const options = $derived(
    (focused ? (found.value ?? []) : [])
      .filter(({ name }) => !hasName(taken, name))
      .slice(0, SHOWN),
  );
  const active = $derived(options.findIndex(({ name }) => name === chosen));

  watch(
    () => focused && typed,
    (q) => {
      chosen = undefined;
      if (q === false) return found.clear();
      found.load((signal) => suggest(kind, q, signal));
    },
  );

  function add(name: string) {
    [text, chosen] = ['', undefined];
    if (name) onpick(name);
    else leave();
  }

  /** Picks what is typed, as a form must before it is sent. */
  export function commit() {
    if (typed) add(typed);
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
    onfocus={() => (focused = true)}
    onblur={() => (focused = false)}
    class="field"
    role="combobox"
    aria-label={label}
    aria-autocomplete="list"
    aria-controls={id}
    aria-expanded={options.length > 0}
    aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
    placeholder={label}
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
    {#each options as { name, uses }, index (name)}
      <!-- The field keeps the focus, and has the keys. -->
      <!-- svelte-ignore a11y_click_events_have_key_events -->
      <li
        id="{id}-{index}"
        role="option"
        aria-selected={index === active}
        onclick={() => add(name)}
      >
        <span class="truncate" dir="auto">{name}</span>
        <span class="count">{formatNumber(uses)}</span>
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
