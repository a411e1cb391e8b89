<script lang="ts">
  import AddSource from './AddSource.svelte';
  import SourceDialog from './SourceDialog.svelte';
  import { sources } from './sources.svelte';
</script>

<SourceDialog
  title="Add a folder"
  text="Its subfolders are included. Your files stay where they are, unchanged."
  onclose={() => (sources.adding = false)}
>
  <AddSource />
</SourceDialog>
