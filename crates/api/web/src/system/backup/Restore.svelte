<script lang="ts">
  import FileDrop from '../FileDrop.svelte';
  import Panel from '../Panel.svelte';

  const { onfile }: { onfile: (file: File) => void } = $props();
</script>

<Panel
  title="Restore"
  text="Replaces the library with a backup. You see how the two differ first, and the present library is kept as a backup."
>
  <FileDrop action="Choose a backup" {onfile}>A Promptarium backup of any size</FileDrop>
</Panel>
