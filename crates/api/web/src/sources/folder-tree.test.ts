import { expect, test } from 'vitest';
import type { Source } from '../api/client';
import { buildTree, folderRows, type FolderRow } from './folder-tree';

const source = (id: number, name: string): Source => ({
  id,
  name,
  path: `/${name}`,
  online: true,
  images: 0,
  missing: 0,
  watch: 'watching',
});

const tree = buildTree(
  [source(1, 'output'), source(2, 'empty')],
  [
    { source_id: 1, path: 'day 10', images: 4 },
    { source_id: 1, path: 'day 2/Foxes/best', images: 2 },
    { source_id: 1, path: '', images: 1 },
    { source_id: 9, path: 'of a source that is not listed yet', images: 8 },
  ],
);

const outline = (rows: FolderRow[]) =>
  rows.map(({ node }) => `${'-'.repeat(node.depth)}${node.name} ${node.images}`);

test('the tree adds ancestors, sums their counts and sorts numbers by value', () => {
  expect(outline(folderRows(tree, () => true))).toEqual([
    'output 7',
    '-day 2 2',
    '--Foxes 2',
    '---best 2',
    '-day 10 4',
    'empty 0',
  ]);
});

test('missing files are the first row of their source, and no part of its count', () => {
  const folders = [{ source_id: 1, path: 'a', images: 2 }];
  const rows = folderRows(buildTree([{ ...source(1, 'output'), missing: 3 }], folders), () => true);
  expect(outline(rows)).toEqual(['output 2', '-Missing files 3', '-a 2']);
});

test('a closed folder hides what is beneath it', () => {
  const rows = folderRows(tree, ({ depth }) => depth === 0);
  expect(outline(rows)).toEqual(['output 7', '-day 2 2', '-day 10 4', 'empty 0']);
});

test('a filter looks inside closed folders and keeps the way to each match', () => {
  const rows = folderRows(tree, () => false, 'fox');
  expect(outline(rows)).toEqual(['output 7', '-day 2 2', '--Foxes 2']);
});
