<script lang="ts">
  import FolderForm from './FolderForm.svelte';
  import { sources } from './sources.svelte';
</script>

<FolderForm action="Add folder" pick="Add" submit={(path) => sources.add(path)} />
