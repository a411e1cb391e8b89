import type { components } from '../../api/schema';

export type Plan = components['schemas']['MaintenancePlan'];
export type Row = components['schemas']['MaintenanceRow'];

export interface CleanUp {
  operation: Plan['operation'];
  title: string;
  text: string;
  /** What its button says, and what that counts. */
  verb: string;
  noun?: string;
}

export const CLEAN_UPS: CleanUp[] = [
  {
    operation: 'duplicate-prompts',
    title: 'Duplicate prompts',
    text: 'Merge prompts that differ only in spacing, line ends or a trailing comma.',
    verb: 'Merge',
    noun: 'group',
  },
  {
    operation: 'unused-prompts',
    title: 'Unused prompts',
    text: 'Delete prompts that have no image, and nothing that you made or a run used.',
    verb: 'Delete',
    noun: 'prompt',
  },
  {
    operation: 'missing-files',
    title: 'Missing files',
    text: 'Forget the images whose files are gone. Their marks stay.',
    verb: 'Forget',
    noun: 'file',
  },
  {
    operation: 'compact',
    title: 'Compact',
    text: 'Drop unused records and give the space back to the disk.',
    verb: 'Compact',
  },
];
