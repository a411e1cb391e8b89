import { api, body } from '../api/client';
import { paced } from '../api/pace';
import { Resource } from '../api/resource.svelte';
import type { components } from '../api/schema';
import { router } from '../shell/router.svelte';
import { undo } from '../ui/undo.svelte';
import { stateOf, type SavedView, type ViewState } from './address';

const RELOAD_REST_MS = 1000;

/** The saved views, and the changes to them. */
class Views {
  readonly #list = new Resource<SavedView[]>();

  readonly list = $derived(this.#list.value ?? []);
  readonly error = $derived(this.#list.value ? undefined : this.#list.error);
  /** What saving would keep, on a page that can be saved. */
  readonly present = $derived(stateOf(router.page, router.query));

  readonly reload = paced(RELOAD_REST_MS, () => this.#load());

  async create(name: string, state: ViewState, position?: number) {
    await body(api.POST('/api/v1/views', { body: { name, state, position } }));
    await this.#load();
  }

  async change({ id }: SavedView, edit: components['schemas']['ViewEdit']) {
    await body(api.PATCH('/api/v1/views/{id}', { params: { path: { id } }, body: edit }));
    await this.#load();
  }

  async update(view: SavedView) {
    await this.change(view, { state: this.present });
    undo.offer(`Updated “${view.name}”.`, () => this.change(view, { state: view.state }));
  }

  async remove({ id }: SavedView) {
    const was = await body(api.DELETE('/api/v1/views/{id}', { params: { path: { id } } }));
    undo.offer(`Deleted “${was.name}”.`, () => this.create(was.name, was.state, was.position));
    await this.#load();
  }

  #load() {
    return this.#list.load(
      async (signal) => (await body(api.GET('/api/v1/views', { signal }))).items,
    );
  }
}

export const views = new Views();
