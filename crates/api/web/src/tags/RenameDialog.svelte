<!-- @component Renames a tag or a category. A name that is taken leads to the plan for a merge. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { ApiError } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import type { NameKind } from '../marks/names';
  import FormSheet from '../ui/FormSheet.svelte';
  import { undo } from '../ui/undo.svelte';
  import Owners from './Owners.svelte';
  import { impactOf, rename, type Impact, type Name } from './vocabulary';

  interface Props {
    kind: NameKind;
    item: Name;
    onmerge: (into: string) => void;
    onclose: () => void;
  }

  const { onmerge, onclose, ...props }: Props = $props();

  // Undo comes after the dialog has gone.
  const { kind, item } = untrack(() => ({ ...props }));
  const impact = new Resource<Impact>();
  const load = () => impact.load((signal) => impactOf(kind, item.id, undefined, signal));
  let typed = $state(item.name);
  onMount(load);

  async function save() {
    if (typed.trim() === item.name) return onclose();
    try {
      const { name } = await rename(kind, item.id, typed);
      undo.offer(`Renamed “${item.name}” to “${name}”.`, () => rename(kind, item.id, item.name));
      onclose();
    } catch (error) {
      if (error instanceof ApiError && error.code === 'vocabulary-conflict') onmerge(typed);
      else throw error;
    }
  }
</script>

<FormSheet title="Rename “{item.name}”" action="Rename" onsubmit={save} {onclose}>
  <!-- svelte-ignore a11y_autofocus -->
  <input
    class="field"
    aria-label="New name"
    dir="auto"
    autocapitalize="off"
    required
    autofocus
    bind:value={typed}
    onfocus={(event) => event.currentTarget.select()}
  />
  <Owners {impact} retry={load} />
</FormSheet>
