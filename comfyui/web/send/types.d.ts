// The parts of ComfyUI's front end that Send uses, and its messages. The server's are in crates/api/src/relay.
import type { App, Widget } from '../comfy';

export interface GraphNode {
  comfyClass?: string;
  title: string;
  widgets?: Widget[];
  inputs: { name: string }[];
  /** The contents of a subgraph node. */
  subgraph?: Graph;
  getInputLink(
    slot: number,
  ): { origin_id: number | string; origin_slot: number } | null | undefined;
}

export interface Graph {
  /** Within a subgraph, what the wires from its inputs start at. */
  inputNode?: { id: number | string };
  getNodeById(id: string): GraphNode | null | undefined;
  setDirtyCanvas(foreground: boolean, background: boolean): void;
}

export interface Workflow {
  filename: string;
}

export type Editor = App & {
  graph: Graph;
  extensionManager: { workflow: { activeWorkflow: Workflow | null; workflows: Workflow[] } };
  graphToPrompt(): Promise<{ output: Record<string, { class_type: string }> }>;
};

export interface Write {
  workflow: number;
  fields: { node: string; class: string; name: string; before: string; after: string }[];
}

export interface Opening {
  image: number;
  name: string;
}

export type Request =
  { type: 'survey' } | ({ type: 'write' } & Write) | ({ type: 'open' } & Opening);
