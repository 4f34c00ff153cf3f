import type { ToolCall, ToolResult } from '../../conversation/model.ts';
import { asText } from '../jsonl/scan.ts';
import { marked, NO_WORK, type Patch, wholeFile, type Work } from '../work.ts';

type Input = Record<string, unknown>;

export function workOf({ tool, input }: ToolCall, result: ToolResult | undefined): Work {
  const given = Object(input) as Input;
  if (tool === 'Bash') {
    const script = asText(given.command);
    // Any other error is a refusal. A command that failed in the end may have written first.
    const hasRun = !result?.isError || /^(Error: )?(Exit code|Command timed out)/.test(result.text);
    return script && hasRun ? { patches: [], commands: [{ script }] } : NO_WORK;
  }
  const path = asText(given.file_path ?? given.notebook_path);
  if (!path || !/^(Write|\w*Edit)$/.test(tool) || result?.isError) return NO_WORK;
  return { patches: [patchOf(path, given, result)], commands: [] };
}

/** The client's own diff has whole lines, where the call may name only part of one. */
function patchOf(path: string, given: Input, result: ToolResult | undefined): Patch {
  const hunks = result?.detail?.hunks;
  if (hunks?.length) return { path, hunks };
  const text = asText(given.content ?? given.new_source);
  if (text) {
    const isNew = result?.text.startsWith('File created');
    return { ...wholeFile(path, text), isBlind: !isNew };
  }
  const edits = (Array.isArray(given.edits) ? given.edits : [given]).map(Object) as Input[];
  return {
    path,
    hunks: edits.map((edit) => [
      ...marked('-', asText(edit.old_string) ?? ''),
      ...marked('+', asText(edit.new_string) ?? ''),
    ]),
  };
}

export const recordKey = (line: string): string | undefined => /"uuid": ?"([^"]+)"/.exec(line)?.[1];
