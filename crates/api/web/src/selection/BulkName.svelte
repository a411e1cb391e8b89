<!-- @component Gives many images a tag, category or collection, or takes one from them. -->
<script lang="ts">
  import { giving, taking, type Edit } from '../marks/edit';
  import { NAMES, type NameKind } from '../marks/names';
  import NameSheet from '../marks/NameSheet.svelte';
  import Tabs from '../ui/Tabs.svelte';

  interface Props {
    kind: NameKind;
    /** How many, in words. */
    images: string;
    onedit: (edit: Edit) => void;
    onclose: () => void;
  }

  const { kind, images, onedit, onclose }: Props = $props();

  let mode = $state<'add' | 'remove'>('add');
  const removal = $derived(kind === 'tag' ? 'Remove a tag' : 'Remove from a collection');

  function clear() {
    onedit({ category: null });
    onclose();
  }
</script>

<NameSheet
  title="{NAMES[kind].title} of {images}"
  {kind}
  label={mode === 'remove' ? removal : undefined}
  onpick={(name) => onedit((mode === 'add' ? giving : taking)(kind, name))}
  {onclose}
>
  {#if kind === 'category'}
    <p class="muted">
      It replaces the category that they have.
      <button class="link" onclick={clear}>Clear it instead</button>
    </p>
  {:else}
    <!-- A click leaves the focus in the field. -->
    <div role="presentation" onmousedown={(event) => event.preventDefault()}>
      <Tabs
        label="Change"
        current={mode}
        onchoose={(chosen) => (mode = chosen)}
        tabs={[
          { id: 'add', title: 'Add' },
          { id: 'remove', title: 'Remove' },
        ]}
      />
    </div>
  {/if}
</NameSheet>

<style>
  div {
    height: 34px;
    border-bottom: 1px solid var(--line);
  }
</style>
