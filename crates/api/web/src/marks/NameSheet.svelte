<!-- @component A dialog that asks for one tag, category or collection. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Sheet from '../ui/Sheet.svelte';
  import NameField from './NameField.svelte';
  import type { NameKind } from './names';

  interface Props {
    title: string;
    kind: NameKind;
    label?: string;
    onpick: (name: string) => void;
    onclose: () => void;
    /** What stands above the field. */
    children?: Snippet;
  }

  const { title, kind, label, onpick, onclose, children }: Props = $props();

  function pick(name: string) {
    onpick(name);
    onclose();
  }
</script>

<Sheet {title} {onclose}>
  {@render children?.()}
  <NameField {kind} {label} onpick={pick} {onclose} />
</Sheet>
