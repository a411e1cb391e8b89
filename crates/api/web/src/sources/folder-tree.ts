import type { Folder, Source } from '../api/client';
import { fileName, folderOf } from '../ui/format';

export interface FolderNode {
  key: string;
  name: string;
  source: Source;
  /** Relative to the source, whose own node has the empty path. */
  path: string;
  depth: number;
  /** Including those in subfolders. */
  images: number;
  /** Not a folder, but the row that stands for the source's missing files. */
  missing?: true;
  parent?: FolderNode;
  children: FolderNode[];
}

export interface FolderRow {
  node: FolderNode;
  open: boolean;
  /** Among its siblings, from 1. */
  position: number;
  siblings: number;
}

const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

export const folderKey = (source: number, path: string) => `${source}/${path}`;
export const missingKey = (source: number) => `${source} missing`;

/** One tree for each source. The server lists only folders that hold images; this adds the rest. */
export function buildTree(sources: Source[], folders: Folder[]): FolderNode[] {
  const nodes = new Map<string, FolderNode>();

  function nodeAt(source: Source, path: string): FolderNode {
    const key = folderKey(source.id, path);
    let node = nodes.get(key);
    if (node) return node;
    const parent = path ? nodeAt(source, folderOf(path)) : undefined;
    const [name, depth] = parent ? [fileName(path), parent.depth + 1] : [source.name, 0];
    node = { key, name, source, path, depth, images: 0, parent, children: [] };
    parent?.children.push(node);
    nodes.set(key, node);
    return node;
  }

  const roots = sources.map((source) => nodeAt(source, ''));
  for (const { source_id, path, images } of folders) {
    const source = nodes.get(folderKey(source_id, ''))?.source;
    for (let node = source && nodeAt(source, path); node; node = node.parent) node.images += images;
  }
  for (const { children } of nodes.values()) children.sort((a, b) => naturally(a.name, b.name));
  for (const root of roots) if (root.source.missing > 0) root.children.unshift(missingNode(root));
  return roots;
}

function missingNode(parent: FolderNode): FolderNode {
  const { source } = parent;
  const [key, name, images] = [missingKey(source.id), 'Missing files', source.missing];
  return { key, name, source, path: '', depth: 1, images, missing: true, parent, children: [] };
}

/** The rows to show, from the top. A filter keeps the folders whose name has it, and their ancestors. */
export function folderRows(
  roots: FolderNode[],
  isOpen: (node: FolderNode) => boolean,
  filter = '',
): FolderRow[] {
  const wanted = filter.trim().toLowerCase();
  const matches = (node: FolderNode): boolean =>
    node.name.toLowerCase().includes(wanted) || node.children.some(matches);

  function rowsOf(level: FolderNode[]): FolderRow[] {
    const shown = wanted ? level.filter(matches) : level;
    return shown.flatMap((node, index) => {
      const below = wanted || isOpen(node) ? rowsOf(node.children) : [];
      return [
        { node, open: below.length > 0, position: index + 1, siblings: shown.length },
        ...below,
      ];
    });
  }
  return rowsOf(roots);
}
