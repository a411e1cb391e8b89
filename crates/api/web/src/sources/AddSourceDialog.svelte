<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import IconButton from '../ui/IconButton.svelte';
  import Modal from '../ui/Modal.svelte';
  import AddSource from './AddSource.svelte';
  import { sources } from './sources.svelte';

  const close = () => (sources.adding = false);
</script>

<Modal label="Add a folder" shape="card" onclose={close}>
  <div>
    <h2>Add a folder</h2>
    <p class="muted">Its subfolders are included. Your files stay where they are, unchanged.</p>
    <AddSource />
    <IconButton icon={X} label="Close" class="close" onclick={close} />
  </div>
</Modal>

<style>
  div {
    padding: 18px 20px 14px;

    :global(.close) {
      position: absolute;
      top: 12px;
      right: 12px;
    }
  }

  h2 {
    font-size: 15px;
    font-weight: 600;
  }

  p {
    margin: 4px 0 16px;
  }
</style>
