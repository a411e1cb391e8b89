import type { Component } from 'svelte';
import ImportExport from './ImportExport.svelte';

export interface Section {
  /** The section's name in the address. */
  id: string;
  title: string;
  view: Component;
}

/** The sections of the System page, in order. The first is the one that it opens on. */
export const SECTIONS: [Section, ...Section[]] = [
  { id: 'import-export', title: 'Import and export', view: ImportExport },
];
