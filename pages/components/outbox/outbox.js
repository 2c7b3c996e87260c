// Delivery. An event is in localStorage before the screen moves on, and leaves it only once the server
// has committed it. Each has its own key, so tabs share the outbox without overwriting one another.

import { afterNextFrame } from "../browser/dom.js";

const RESEND_MS = 1000;
const TICK_MS = 50;

// crypto.randomUUID exists only on https and localhost.
const uniqueId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export class Outbox {
  // `owner` gives view() to go with each request and quietMs() between idle ones; it is told of tick().
  constructor(name, owner) {
    this.prefix = `breeders-eye:${name}:`;
    this.owner = owner;
    this.sender = uniqueId();
    this.events = [];
    this.flight = null;
    this.answeredAt = performance.now();
    this.wanted = false;
    this.adopt();
    this.listeners = new AbortController();
    addEventListener("storage", (change) => this.changedElsewhere(change), { signal: this.listeners.signal });
    this.timer = setInterval(() => this.tick(), TICK_MS);
  }

  close() {
    clearInterval(this.timer);
    this.listeners.abort();
  }

  // Takes on what a closed or other tab has left.
  adopt() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    const held = new Set(this.events.map((event) => event.id));
    const found = keys.map((key) => JSON.parse(localStorage.getItem(key)));
    this.events.push(...found.filter((event) => event && !held.has(event.id)));
    this.events.sort((first, second) => first.time - second.time);
  }

  changedElsewhere(change) {
    if (!change.key?.startsWith(this.prefix)) return;
    this.adopt();
    this.wanted = true;
  }

  add(event) {
    // Times order the outbox, so they rise even when the clock does not.
    const time = Math.max(Date.now(), (this.events.at(-1)?.time ?? 0) + 1);
    const entry = { ...event, id: uniqueId(), sender: this.sender, time };
    localStorage.setItem(this.prefix + entry.id, JSON.stringify(entry));
    this.events.push(entry);
    this.sendSoon();
    return entry;
  }

  // After the next frame: posting sets Streamlit's own page to work, and the breeder's card comes first.
  sendSoon() {
    this.wanted = true;
    afterNextFrame(() => this.tick());
  }

  // How long the server has been silent on a request.
  silentMs() {
    return this.flight ? performance.now() - this.flight.since : 0;
  }

  tick() {
    const now = performance.now();
    const quiet = this.events.length ? (this.failed ? RESEND_MS : 0) : this.owner.quietMs();
    if (this.flight ? now - this.flight.sentAt > RESEND_MS : this.wanted || now - this.answeredAt >= quiet) {
      const id = uniqueId();
      // An answer to any of the tries will do, or a slow server would never be heard.
      this.flight = { ids: [...(this.flight?.ids.slice(-50) ?? []), id], since: this.flight?.since ?? now, sentAt: now };
      this.wanted = false;
      const events = this.events.map((event) => ({ ...event, age: Date.now() - event.time }));
      this.post({ id, events, ...this.owner.view() });
    }
    this.owner.tick?.();
  }

  // Returns the events that were refused, each with `why`.
  settle(reply, alsoStored = []) {
    if (this.flight?.ids.includes(reply.answers)) {
      this.flight = null;
      this.answeredAt = performance.now();
    }
    this.failed = Boolean(reply.trouble);
    const done = new Set([...reply.stored, ...alsoStored, ...Object.keys(reply.refused)]);
    const settled = this.events.filter((event) => done.has(event.id));
    for (const event of settled) localStorage.removeItem(this.prefix + event.id);
    this.events = this.events.filter((event) => !done.has(event.id));
    return settled.filter((event) => event.id in reply.refused).map((event) => ({ ...event, why: reply.refused[event.id] }));
  }
}

export const refusal = (event) => `Not applied${event.name ? ` to ${event.name}` : ""}: ${event.why}`;
