import { MediaQuery } from 'svelte/reactivity';
import { Preference } from './preference.svelte';

type Theme = 'dark' | 'light';

/** How the shell is presented: its theme, and whether the sidebar is a drawer. */
class Frame {
  drawerOpen = $state(false);

  #narrow = new MediaQuery('max-width: 800px');
  #systemLight = new MediaQuery('prefers-color-scheme: light');
  #chosen = new Preference<Theme | null>('theme', null);
  #host = $state<string>();

  constructor() {
    // ComfyUI's sidebar names its theme on the frame that holds this page.
    const holder = window.frameElement;
    if (!holder) return;
    const follow = () => (this.#host = holder.getAttribute('data-theme') ?? undefined);
    new MutationObserver(follow).observe(holder, { attributeFilter: ['data-theme'] });
    follow();
  }

  /** Whether the page around this one sets the theme. */
  get themed(): boolean {
    return this.#host !== undefined;
  }

  get narrow(): boolean {
    return this.#narrow.current;
  }

  get theme(): Theme {
    if (this.themed) return this.#host === 'light' ? 'light' : 'dark';
    return this.#chosen.value ?? this.#systemTheme;
  }

  get choice(): Theme | 'system' {
    return this.#chosen.value ?? 'system';
  }

  set choice(choice: Theme | 'system') {
    this.#chosen.value = choice === 'system' ? null : choice;
  }

  /** Choosing the system's own theme goes back to following the system. */
  toggleTheme() {
    const next = this.theme === 'dark' ? 'light' : 'dark';
    this.#chosen.value = next === this.#systemTheme ? null : next;
  }

  get #systemTheme(): Theme {
    return this.#systemLight.current ? 'light' : 'dark';
  }
}

export const frame = new Frame();
