// One person's unsent decisions, of every selection. Each is in localStorage before the screen moves on, and
// leaves it only once the server has committed it or the breeder has discarded it. Each has its own key, so
// tabs share the outbox without overwriting one another.

const KEY = /^breeders-eye:(?<selection>[^:-]+)(?:-(?<person>[^:]+))?:/;

// crypto.randomUUID exists only on https and localhost.
export const uniqueId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Outbox {
  // `person` is empty without sign-in. `database` is the one that the server now serves.
  constructor(storage, person, database) {
    Object.assign(this, { storage, person, database, sender: uniqueId(), events: [] });
    this.read();
  }

  // A refusal holds for the database that gave it. Another may still take the decision.
  isHeld = (event) => event.refusal?.database === this.database;
  waiting = () => this.events.filter((event) => !this.isHeld(event));
  held = () => this.events.filter(this.isHeld);

  // Takes on what other tabs have added or changed. What they have delivered goes too, unless
  // `keepDelivered`: a screen that shows a decision from here needs it until its own next reply.
  read(keepDelivered = false) {
    const found = Object.keys(this.storage).flatMap((key) => {
      const named = KEY.exec(key)?.groups;
      const event = named && (named.person ?? "") === this.person && JSON.parse(this.storage.getItem(key));
      // Release 0.1.0 named the selection in the key alone, and ordered by the time.
      return event ? [{ selection: named.selection, order: event.time, ...event }] : [];
    });
    const ids = new Set(found.map((event) => event.id));
    const delivered = keepDelivered ? this.waiting().filter((event) => !ids.has(event.id)) : [];
    this.events = [...delivered, ...found].sort((first, second) => first.order - second.order);
  }

  // Throws if the browser cannot store it.
  add(parts) {
    const order = (this.events.at(-1)?.order ?? 0) + 1;
    const event = { ...parts, id: uniqueId(), sender: this.sender, order };
    this.write(event);
    this.events.push(event);
    return event;
  }

  acknowledge(ids) {
    const done = this.events.filter((event) => ids.includes(event.id));
    const undone = done.map((event) => event.undoes);
    this.discard([...done, ...this.events.filter((event) => undone.includes(event.id))]);
  }

  hold(refusals) {
    for (const event of this.waiting().filter(({ id }) => id in refusals)) {
      // A wish to retrain or replan is no decision; one that has left the storage was settled in another tab.
      if (["refit", "planning"].includes(event.kind) || !this.storage.getItem(this.keyOf(event))) this.discard([event]);
      else this.write(Object.assign(event, { refusal: { ...refusals[event.id], database: this.database } }));
    }
  }

  apply(events) {
    for (const event of events) this.write(Object.assign(event, event.refusal.amendment, { refusal: undefined }));
  }

  discard(events) {
    for (const event of events) this.storage.removeItem(this.keyOf(event));
    this.events = this.events.filter((event) => !events.includes(event));
  }

  keyOf = (event) => `breeders-eye:${event.selection}${this.person && `-${this.person}`}:${event.id}`;

  write(event) {
    this.storage.setItem(this.keyOf(event), JSON.stringify(event));
  }
}
