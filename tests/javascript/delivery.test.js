import assert from "node:assert/strict";
import { test } from "node:test";

import { Delivery, LEFT_MS, RESEND_MS } from "../../pages/components/outbox/delivery.js";
import { Outbox } from "../../pages/components/outbox/outbox.js";

class FakeStorage {
  getItem(key) { return this[key] ?? null; }
  setItem(key, value) { this[key] = value; }
  removeItem(key) { delete this[key]; }
}

const CONFLICT = { why: "Ben has rejected it.", remedy: "Apply mine", amendment: { seen: "later" } };
const names = (events) => events.map((event) => event.name);

// One tab, with a clock that the test moves and a server that it plays.
function tab(storage, { deciding = true, person = "", database = "first" } = {}) {
  let now = 0;
  const outbox = new Outbox(storage, person, database);
  const delivery = new Delivery(outbox, () => now);
  const posted = [];
  const component = { post: (request) => posted.push(request), changed() {}, ...(deciding && { view: () => ({}), quietMs: () => Infinity }) };
  delivery.join(component);
  return {
    outbox, delivery, posted,
    decide: (name) => outbox.add({ kind: "mark", selection: "abc", database, name }),
    wait(ms = 0) {
      now += ms;
      delivery.tick();
    },
    answer: (reply, request = posted.at(-1)) => delivery.receive({ answers: request.id, database, stored: [], refused: {}, trouble: "", ...reply }, component),
  };
}

function refusedIn(storage) {
  const first = tab(storage);
  const event = first.decide("A");
  first.wait();
  first.answer({ refused: { [event.id]: CONFLICT } });
  return { ...first, event };
}

test("a decision is sent until it is acknowledged, and an answer to any try will do", () => {
  const storage = new FakeStorage();
  const { decide, wait, answer, posted } = tab(storage);
  const event = decide("A");
  for (const ms of [0, RESEND_MS, 1]) wait(ms);
  assert.deepEqual(posted.map((request) => names(request.events)), [["A"], ["A"]]);
  answer({ stored: [event.id] }, posted[0]);
  wait(10 * RESEND_MS);
  assert.deepEqual([posted.length, Object.keys(storage)], [2, []]);
});

test("the order is that of deciding, whatever the clock says", (context) => {
  const storage = new FakeStorage();
  let time = 9000;
  context.mock.method(Date, "now", () => (time -= 1000));
  for (const name of "CAB") tab(storage).decide(name);
  const reversed = Object.assign(new FakeStorage(), Object.fromEntries(Object.entries(storage).reverse()));
  assert.deepEqual(names(tab(reversed).outbox.waiting()), ["C", "A", "B"]);
});

test("a refused decision outlasts the tab, and is not sent again until it is applied", () => {
  const storage = new FakeStorage();
  refusedIn(storage);
  const { outbox, delivery, wait, posted } = tab(storage, { deciding: false });
  wait(LEFT_MS);
  assert.deepEqual([outbox.held().map((event) => event.refusal.why), posted], [[CONFLICT.why], []]);
  delivery.apply(outbox.held());
  wait();
  assert.deepEqual(posted[0].events.map((event) => event.seen), ["later"]);
});

test("an old reply does not refuse a decision that has been applied since", () => {
  const { outbox, delivery, event, answer, posted } = refusedIn(new FakeStorage());
  delivery.apply(outbox.held());
  answer({ refused: { [event.id]: CONFLICT } }, posted[0]);
  assert.deepEqual(names(outbox.waiting()), ["A"]);
});

test("a request with a refused decision is not left as the last", () => {
  const { wait, posted } = refusedIn(new FakeStorage());
  wait();
  assert.deepEqual(posted.at(-1).events, []);
});

test("what one database refused is offered to another", () => {
  const storage = new FakeStorage();
  refusedIn(storage);
  assert.deepEqual(names(tab(storage, { database: "second" }).outbox.waiting()), ["A"]);
});

test("undoing a refused decision takes it out of the outbox", () => {
  const storage = new FakeStorage();
  const { outbox, event, wait, answer } = refusedIn(storage);
  const undo = outbox.add({ kind: "undo", selection: "abc", undoes: event.id });
  wait();
  answer({ stored: [undo.id] });
  assert.deepEqual(Object.keys(storage), []);
});

test("what one tab has discarded, another's late refusal does not bring back", () => {
  const storage = new FakeStorage();
  const [first, event] = [tab(storage), tab(storage).decide("A")];
  first.delivery.changedElsewhere();
  first.wait();
  const second = tab(storage);
  second.delivery.discard(second.outbox.events);
  first.answer({ refused: { [event.id]: CONFLICT } });
  assert.deepEqual([Object.keys(storage), first.outbox.events], [[], []]);
});

test("a page without a deciding screen leaves another tab time to deliver", () => {
  const storage = new FakeStorage();
  const { delivery, wait, posted } = tab(storage, { deciding: false });
  tab(storage).decide("A");
  delivery.changedElsewhere();
  wait(LEFT_MS - 1);
  assert.deepEqual(posted, []);
  wait(1);
  assert.deepEqual(names(posted[0].events), ["A"]);
});

test("people who share a browser do not share an outbox", () => {
  const storage = new FakeStorage();
  tab(storage, { person: "616e61" }).decide("A");
  assert.deepEqual(["", "616e", "616e61"].map((person) => tab(storage, { person }).outbox.events.length), [0, 0, 1]);
});

test("decisions that release 0.1.0 left unsent keep their selection and order", () => {
  const storage = new FakeStorage();
  storage.setItem("breeders-eye:abc:2", JSON.stringify({ id: "2", name: "B", time: 20 }));
  storage.setItem("breeders-eye:abc:1", JSON.stringify({ id: "1", name: "A", time: 10 }));
  const { decide, wait, answer, posted } = tab(storage);
  decide("C");
  wait();
  assert.deepEqual(posted[0].events.map((event) => event.selection + event.name), ["abcA", "abcB", "abcC"]);
  answer({ stored: posted[0].events.map((event) => event.id) });
  assert.deepEqual(Object.keys(storage), []);
});
