// The plan of crosses as the browser shows it while decisions are on their way.

import assert from "node:assert/strict";
import { test } from "node:test";

import { crossId, Plan } from "../../pages/components/cross_desk/plan.js";

const [AB, AC, CD, EF] = ["AB", "AC", "CD", "EF"].map((names) => crossId([...names]));
const lines = Object.fromEntries([AB, AC, CD, EF].map((id, merit) => [id, { id, pair: id.split("\t"), verdict: null, figures: { merit } }]));
const screen = { lines, queue: [AB, AC, CD], target: 3, steps: [], user: "Ana", diversity: { step: 6 } };
const mark = (id, cross, verdict) => ({ id, kind: "mark", by: "Ana", changes: { [cross]: { verdict } }, earlier: { [cross]: { verdict: null } } });
const ids = (crosses) => crosses.map((cross) => cross.id);

test("unsent decisions count, and no more is proposed than the plan lacks", () => {
  const plan = new Plan(screen, [mark("1", AB, "accept"), mark("2", EF, "accept")]);
  assert.deepEqual([plan.accepted, plan.proposed].map(ids), [[AB, EF], [AC]]);
  assert.deepEqual([...plan.uses()][0], ["A", 2]);
  assert.equal(plan.mean("merit"), 4 / 3);
  assert.deepEqual(plan.get(AB).follows, ["1"]);
});

test("an unsent undo takes back an unsent decision", () => {
  const rejection = mark("1", AC, "reject");
  assert.deepEqual(ids(new Plan(screen, [rejection]).rejected), [AC]);
  const plan = new Plan(screen, [rejection, { id: "2", kind: "undo", undoes: "1", changes: rejection.earlier }]);
  assert.deepEqual([ids(plan.proposed), plan.steps], [[AB, AC, CD], []]);
});

test("the control stays where it was moved to", () => {
  assert.equal(new Plan(screen, [{ kind: "planning", diversity: 0 }]).diversity, 0);
});
