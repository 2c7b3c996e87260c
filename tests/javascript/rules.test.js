// The rules that the browser repeats. tests/workflows/review/test_shared_cases.py holds Python to the same cases.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { markedAfter, markedParts } from "../../pages/components/browser/verdicts.js";
import { Lines } from "../../pages/components/desk/lines.js";

const cases = JSON.parse(readFileSync(new URL("cases.json", import.meta.url)));
const NOT_MERIT = ["No seed"];
const UNREVIEWED = { verdict: null, destination: null, reason: "", note: "", tags: [] };

for (const { rule, marks, standing } of cases.marks) {
  test(rule, () => {
    const found = marks.reduce((line, mark) => markedAfter(line, mark, NOT_MERIT), UNREVIEWED);
    assert.deepEqual(found, { ...found, ...standing });
  });
}

function untouchedScreen(cap) {
  const card = ([id, family]) => [id, { id, family, sibs: family && {}, breaks: [], ...UNREVIEWED }];
  const queue = Object.keys(cases.families);
  const lines = Object.fromEntries(Object.entries(cases.families).map(card));
  const counts = { next: queue.length, aside: 0, accept: 0, hold: 0, reject: 0 };
  return { cap, queue, lines, counts, round: { left: 10 }, steps: [], choices: { rescued: "rescued" } };
}

for (const { rule, cap, marks, waiting } of cases.queues) {
  test(rule, () => {
    const [screen, events] = [untouchedScreen(cap), []];
    for (const [id, change] of marks) {
      const line = new Lines(screen, events).get(id);
      events.push({ kind: "mark", line: id, before: markedParts(line), after: markedAfter(line, change, NOT_MERIT) });
    }
    assert.deepEqual(new Lines(screen, events).queue(), waiting);
  });
}

test("a tab lists the lines that it counts, before the server has answered", () => {
  const screen = { ...untouchedScreen(null), list: { ids: [] } };
  const lines = new Lines(screen, [{ kind: "mark", line: "A2", before: UNREVIEWED, after: { ...UNREVIEWED, verdict: "hold" } }]);
  assert.deepEqual([lines.counts.hold, lines.listed("hold")], [1, ["A2"]]);
});
