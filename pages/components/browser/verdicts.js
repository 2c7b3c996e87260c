// What can be said of a line, and what saying it changes.

import { element } from "./dom.js";

export const VERDICTS = {
  reject: { label: "Reject", done: "Rejected", key: "X" },
  hold: { label: "Hold", done: "Held", key: "H" },
  accept: { label: "Accept", done: "Accepted", key: "A" },
};

export const markedParts = ({ verdict, reason, note, tags }) => ({ verdict, reason, note, tags });

// A reason belongs to its verdict, and goes when that changes.
export function markedAfter(line, change) {
  const dropsReason = change.verdict && line.verdict && change.verdict !== line.verdict;
  return { ...markedParts(line), ...(dropsReason && { reason: "" }), ...change };
}

export function verdictChip(line) {
  return line.verdict && element(`span.chip.${line.verdict}`, {}, VERDICTS[line.verdict].done);
}
