import { MediaQuery } from 'svelte/reactivity';
import { Preference } from './preference.svelte';

type Theme = 'dark' | 'light';

/** How the shell is presented: its theme, and whether the sidebar is a drawer. */
class Frame {
  drawerOpen = $state(false);

  #narrow = new MediaQuery('max-width: 800px');
  #systemLight = new MediaQuery('prefers-color-scheme: light');
  #chosen = new Preference<Theme | null>('theme', null);

  get narrow(): boolean {
    return this.#narrow.current;
  }

  get theme(): Theme {
    return this.#chosen.value ?? this.#systemTheme;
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
