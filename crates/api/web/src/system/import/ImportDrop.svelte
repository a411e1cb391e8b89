<script lang="ts">
  import FileDrop from '../FileDrop.svelte';

  const props: { onfile: (file: File) => void; anywhere?: boolean } = $props();
</script>

<FileDrop accept=".json,.csv,.tsv,.txt" {...props}>
  A Promptarium or Prompt Manager export, A1111's styles.csv, a CSV with a <code>prompt</code>
  column, or text with a prompt on each line
</FileDrop>
