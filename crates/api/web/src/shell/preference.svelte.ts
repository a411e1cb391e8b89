/** A choice that this browser remembers. Where storage is denied, it lasts until a reload. */
export class Preference<T> {
  readonly #key: string;
  #value: T;

  constructor(name: string, initial: T) {
    this.#key = `promptarium.${name}`;
    try {
      initial = JSON.parse(localStorage.getItem(this.#key) ?? 'null') ?? initial;
    } catch {
      // An embedded page may be denied storage.
    }
    this.#value = $state.raw(initial);
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    this.#value = value;
    try {
      localStorage.setItem(this.#key, JSON.stringify(value));
    } catch {
      // The choice still holds for this page.
    }
  }
}
