import type { Run, RunDetail } from './runs';

const REASONS: Record<NonNullable<Run['reason']>, string> = {
  missing_terminal: 'ComfyUI did not report how it ended.',
  conflicting_terminal: 'ComfyUI reported more than one ending.',
  invalid_evidence: 'ComfyUI’s report of it could not be read.',
  evidence_limit: 'ComfyUI’s report of it was too long to read in full.',
};

const CAPTURES: Record<Run['outputs_state'], string> = {
  complete: '',
  partial: 'were recorded only in part',
  ambiguous: 'are ambiguous',
  unavailable: 'could not be read',
  conflicting: 'were reported twice, differently; the first report is shown',
  not_captured: 'were not recorded',
};

/** What is unusual about a run, in sentences. */
export function remarksOn({ run, diagnostics }: RunDetail): string[] {
  const { node_type, node_id, exception_type } = diagnostics ?? {};
  const node = [node_type, node_id && `(node ${node_id})`].filter(Boolean).join(' ');
  const capture = (what: string, state: Run['outputs_state']) =>
    run.outcome !== 'running' && CAPTURES[state] && `Its ${what} ${CAPTURES[state]}.`;
  const remarks = [
    node && `It stopped at ${node}.`,
    exception_type && `The error was ${exception_type}. Its message is only in ComfyUI’s console.`,
    diagnostics?.omitted && 'Some details of the error were not kept.',
    run.reason && REASONS[run.reason],
    run.outcome === 'unfinished' && 'Contact with ComfyUI was lost before it ended.',
    run.cached && 'ComfyUI answered from its cache, so its pictures are those of an earlier run.',
    run.contexts.length > 0 && capture('prompts', run.contexts_state),
    capture('outputs', run.outputs_state),
  ];
  return remarks.filter((remark): remark is string => Boolean(remark));
}
