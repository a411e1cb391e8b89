<script lang="ts">
  import FormSheet from '../ui/FormSheet.svelte';

  interface Props {
    title: string;
    name: string;
    onsave: (name: string) => Promise<unknown>;
    onclose: () => void;
  }

  let { title, name, onsave, onclose }: Props = $props();
</script>

<FormSheet {title} action="Save" onsubmit={() => onsave(name).then(onclose)} {onclose}>
  <!-- svelte-ignore a11y_autofocus -->
  <input
    bind:value={name}
    class="field"
    aria-label="Name"
    placeholder="Name"
    dir="auto"
    required
    autofocus
    onfocus={(event) => event.currentTarget.select()}
  />
</FormSheet>
