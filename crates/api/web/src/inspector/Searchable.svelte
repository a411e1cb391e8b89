<!-- @component A value that searches the library when it is chosen. -->
<script lang="ts">
  import { navigation } from '../images/navigation.svelte';

  const { text, query }: { text: string; query: string } = $props();
</script>

<button class="link" title="Search for {query}" onclick={() => navigation.search(query)}>
  {text}
</button>
