// The one loop that hands the outbox to the server. It speaks through the deciding screen if the page has one,
// so that a reply brings that screen too, and otherwise through the courier.

import { afterNextFrame } from "../browser/dom.js";
import { Outbox, uniqueId } from "./outbox.js";

export const RESEND_MS = 1000;
export const LEFT_MS = 5000; // another tab that has not delivered its decision by now may have been closed
const TICK_MS = 50;

export class Delivery {
  // A component has post(request) and changed(). A deciding screen also has view(), which goes with each
  // request, and quietMs() between idle ones.
  constructor(outbox, clock = () => performance.now()) {
    Object.assign(this, { outbox, clock, components: [], flight: null, wanted: false, trouble: "" });
    this.answeredAt = this.courierDue = clock();
  }

  screen = () => this.components.findLast((component) => component.view);

  join(component) {
    this.components.push(component);
  }

  leave(component) {
    this.components = this.components.filter((each) => each !== component);
    if (this.flight?.carrier === component) this.flight = null;
    if (component.view) this.courierDue = this.clock();
  }

  changedElsewhere() {
    this.outbox.read(Boolean(this.screen()));
    this.courierDue = this.clock() + LEFT_MS;
    this.wanted = true;
    this.tell();
  }

  // After the next frame: posting sets Streamlit's own page to work, and the breeder's card comes first.
  sendSoon() {
    this.wanted = true;
    afterNextFrame(() => this.tick());
  }

  apply(events) {
    this.outbox.apply(events);
    // An answer that is on its way may still hold the old refusal.
    this.flight = null;
    this.courierDue = this.clock();
    this.tell();
  }

  discard(events) {
    this.outbox.discard(events);
    this.tell();
  }

  // How long the server has been silent on a request.
  silentMs = () => (this.flight ? this.clock() - this.flight.since : 0);

  isDue(now) {
    if (this.flight) return now - this.flight.sentAt > RESEND_MS;
    const [screen, waiting] = [this.screen(), this.outbox.waiting().length];
    const pause = this.trouble ? RESEND_MS : 0;
    if (screen) return this.wanted || now - this.answeredAt >= (waiting ? pause : screen.quietMs());
    return waiting && now >= Math.max(this.courierDue, this.answeredAt + pause);
  }

  tick() {
    const [now, carrier] = [this.clock(), this.screen() ?? this.components.at(-1)];
    if (carrier && this.isDue(now)) {
      const id = uniqueId();
      // An answer to any of the tries will do, or a slow server would never be heard.
      const ids = [...(this.flight?.ids.slice(-50) ?? []), id];
      this.flight = { carrier, ids, since: this.flight?.since ?? now, sentAt: now };
      this.wanted = false;
      carrier.post({ id, events: this.outbox.waiting(), ...carrier.view?.() });
    }
    for (const component of this.components) component.tick?.();
  }

  // Streamlit hands a component's last request in again whenever the page runs, so a reply may be an old one.
  receive(reply, component) {
    const { outbox } = this;
    const answers = this.flight?.ids.includes(reply.answers);
    const refused = Object.keys(reply.refused).length > 0;
    outbox.database = reply.database;
    outbox.acknowledge([...reply.stored, ...(reply.screen?.news ?? []).map((event) => event.id)]);
    if (answers) {
      outbox.hold(reply.refused);
      [this.flight, this.answeredAt] = [null, this.clock()];
    }
    if (answers || component.view) this.trouble = reply.trouble;
    // For the same reason a request must not stay the last: what it holds may be discarded by then.
    if (component.view) this.wanted ||= answers && refused;
    else if (this.flight?.carrier !== component && (refused || reply.stored.length)) component.post({});
    this.tell(component);
  }

  tell(except) {
    for (const component of this.components) if (component !== except) component.changed();
  }
}

// Where site data is blocked, pages can still be read, and deciding says why it cannot go on.
function browserStorage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

const deliveries = new Map();

// The page's loop for the person whom the reply is to.
export function deliveryFor({ person, database }) {
  if (!deliveries.has(person)) {
    const delivery = new Delivery(new Outbox(browserStorage(), person, database));
    addEventListener("storage", ({ key }) => key?.startsWith("breeders-eye:") && delivery.changedElsewhere());
    setInterval(() => delivery.tick(), TICK_MS);
    deliveries.set(person, delivery);
  }
  return deliveries.get(person);
}
