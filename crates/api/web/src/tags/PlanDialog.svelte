<!-- @component The impact of deleting a name or of merging it into another, to be agreed to. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { ApiError } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import type { NameKind } from '../marks/names';
  import Confirm from '../ui/Confirm.svelte';
  import { toast } from '../ui/toast.svelte';
  import Owners from './Owners.svelte';
  import { impactOf, remove, rename, type Impact, type Name } from './vocabulary';

  interface Props {
    kind: NameKind;
    item: Name;
    /** The name that it is to become. Without one, it is deleted. */
    into?: string;
    onclose: () => void;
  }

  const { kind, item, into, onclose }: Props = $props();

  const impact = new Resource<Impact>();
  const load = () => impact.load((signal) => impactOf(kind, item.id, into, signal));
  onMount(load);

  const plan = $derived.by(() => {
    const name = `“${impact.value?.name ?? item.name}”`;
    const target = `“${impact.value?.merges_into ?? into}”`;
    if (into === undefined) {
      const text = `They lose the ${kind} and stay in the library. This cannot be undone.`;
      return { action: 'Delete', done: 'Deleted', what: name, text };
    }
    if (impact.value && !impact.value.merges_into) {
      const text = `No other ${kind} is called ${target}, so this one takes that name.`;
      return { action: 'Rename', done: 'Renamed', what: `${name} to ${target}`, text };
    }
    const text = `They get ${target} in place of ${name}. This cannot be undone.`;
    return { action: 'Merge', done: 'Merged', what: `${name} into ${target}`, text };
  });

  async function confirm() {
    const [agreed, { done, what }] = [impact.value, plan];
    if (!agreed) return;
    try {
      await (into === undefined ? remove(kind, agreed) : rename(kind, item.id, into, agreed.token));
    } catch (cause) {
      if (!(cause instanceof ApiError && cause.code === 'vocabulary-conflict')) throw cause;
      impact.value = cause.current as Impact;
      throw new Error('It changed meanwhile, so nothing was done. The plan is now up to date.', {
        cause,
      });
    }
    toast.show(`${done} ${what}.`);
  }
</script>

<Confirm
  title="{plan.action} {plan.what}?"
  action={plan.action}
  ready={impact.value !== undefined}
  onconfirm={confirm}
  {onclose}
>
  <Owners {impact} retry={load} />
  <p class="muted">{plan.text}</p>
</Confirm>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>
