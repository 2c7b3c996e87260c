// What can be said of a line, and what saying it changes.

import { element, keyHint } from "./dom.js";

export const VERDICTS = {
  reject: { label: "Reject", done: "Rejected", key: "X", change: { verdict: "reject" } },
  hold: { label: "Hold", done: "Held", key: "H", change: { verdict: "hold" } },
  accept: { label: "Accept", done: "Accepted", key: "A", change: { verdict: "accept", destination: "advance" } },
};

// Accepting a line for something other than the next stage.
export const DESTINATIONS = {
  retest: { label: "Test again", key: "T", change: { verdict: "accept", destination: "retest" } },
  parent: { label: "Parent only", key: "P", change: { verdict: "accept", destination: "parent" } },
};

export const DECISIONS = [...Object.values(VERDICTS), ...Object.values(DESTINATIONS)];

export const markedParts = ({ verdict, destination, reason, note, tags }) => ({ verdict, destination, reason, note, tags });

// A reason belongs to its verdict, and none that spoke against a line goes with accepting it.
// `notMerit` lists the reasons that are not about merit.
export function markedAfter(line, change, notMerit) {
  const after = { ...markedParts(line), ...change };
  const changes = change.verdict && change.verdict !== line.verdict;
  const against = after.reason === line.reason && (line.verdict || notMerit.includes(line.reason));
  if (changes && ((line.verdict && change.reason == null) || (after.verdict === "accept" && against))) after.reason = "";
  after.destination = after.verdict === "accept" ? (after.destination ?? "advance") : null;
  return after;
}

export const said = (line) => [line.reason, ...(line.tags ?? []), line.note].filter(Boolean).join(" · ");

export function verdictChip({ verdict, destination }) {
  const where = DESTINATIONS[destination]?.label.toLowerCase();
  return VERDICTS[verdict] && element(`span.chip.${verdict}`, {}, VERDICTS[verdict].done, where && `: ${where}`);
}

// The three verdicts and under them the other destinations, or `only` these verdicts. `act` gets the click and the change.
export function decisionButtons(act, withKeys, only) {
  const button = (kind, { label, key, change }) =>
    element(`button.${kind}`, { "aria-keyshortcuts": withKeys && key, onclick: (click) => act(click, change) }, label, withKeys && keyHint(key));
  if (only) return element("div.verdicts", {}, only.map((verdict) => button(verdict, VERDICTS[verdict])));
  return element("div.verdicts", {},
    Object.entries(VERDICTS).map((entry) => button(...entry)),
    element("div.destinations", {}, "or keep it:", Object.entries(DESTINATIONS).map((entry) => button(...entry))));
}
