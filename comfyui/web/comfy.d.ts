// The parts of ComfyUI's front end that the panels and the sidebar use, and the server's records.
import type { components } from '../../crates/api/web/src/api/schema';

export type Schemas = components['schemas'];

export interface Widget {
  name: string;
  value: unknown;
  options: { hidden?: boolean };
  hidden?: boolean;
  serialize?: boolean;
  y: number;
  width?: number;
  computedHeight?: number;
  callback?: (...details: unknown[]) => void;
  computeSize?: () => [number, number];
  computeLayoutSize?: unknown;
}

export interface DomWidgetOptions {
  serialize: false;
  margin: number;
  hideInPanel: boolean;
  getMinHeight?: () => number;
  getMaxHeight?: () => number | undefined;
  onDraw?: () => void;
}

export interface Node {
  comfyClass?: string;
  graph?: unknown;
  size: [number, number];
  widgets: Widget[];
  inputs: { name: string }[];
  properties: Record<string, unknown>;
  onAdded?: (...details: unknown[]) => void;
  onConfigure?: (...details: unknown[]) => void;
  onConnectionsChange?: (...details: unknown[]) => void;
  onRemoved?: (...details: unknown[]) => void;
  addDOMWidget(name: string, type: string, element: Element, options: DomWidgetOptions): Widget;
  computeSize(): [number, number];
  isInputConnected(slot: number): boolean;
  setDirtyCanvas(foreground: boolean, background: boolean): void;
  setSize(size: [number, number]): void;
}

export type Severity = 'success' | 'info' | 'warn' | 'error';

export interface App {
  api: EventTarget;
  canvas: { emitBeforeChange(): void; emitAfterChange(): void };
  extensionManager: {
    registerSidebarTab(tab: object): void;
    toast: {
      add(toast: { severity: Severity; summary: string; detail: string; life?: number }): void;
    };
  };
  registerExtension(extension: object): void;
  loadGraphData(workflow: unknown, clean: boolean, view: boolean, name: string): Promise<unknown>;
  loadApiJson(graph: unknown, name: string): unknown;
}
