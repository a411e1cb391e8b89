<!-- @component The end of the log, which follows new lines unless it has been scrolled back. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import { api, body, serverUrl } from '../../api/client';
  import { poll } from '../../api/watch.svelte';
  import { formatBytes, formatCount } from '../../ui/format';
  import Buttons from '../Buttons.svelte';
  import Loaded from '../Loaded.svelte';
  import Panel from '../Panel.svelte';
  import { Reading } from '../reading';

  const tail = new Reading((signal) => body(api.GET('/api/v1/system/log', { signal })));
  let following = $state(true);

  poll(2000, () => following && tail.reload());

  function onscroll({ currentTarget: box }: { currentTarget: HTMLElement }) {
    following = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
  }

  function toEnd(box: HTMLElement) {
    if (tail.value && following) box.scrollTop = box.scrollHeight;
  }
</script>

<Panel title="Log" text="The latest lines, as they are written. Scrolling back holds them still.">
  <Loaded from={tail}>
    {#snippet children({ lines, bytes, files })}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div
        role="log"
        aria-label="Log lines"
        aria-live="off"
        tabindex="0"
        {onscroll}
        {@attach toEnd}
      >
        {#each lines as line, index (index)}
          <code class={/^\S+\s+(ERROR|WARN)/.exec(line)?.[1]}>{line}</code>
        {:else}
          <p class="muted">Nothing has been logged.</p>
        {/each}
      </div>
      <Buttons>
        <a class="button" href={serverUrl('/api/v1/system/log/download')} download>
          <Download /> Download the log
        </a>
        <span class="count">{formatBytes(bytes)} in {formatCount(files, 'file')}</span>
      </Buttons>
    {/snippet}
  </Loaded>
</Panel>

<style>
  div {
    max-height: 340px;
    padding: 6px 10px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--canvas);
  }

  code {
    display: block;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  .ERROR {
    color: var(--negative);
  }

  .WARN {
    color: var(--caution);
  }
</style>
