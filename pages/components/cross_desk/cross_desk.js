// The desk for crosses: which cross is on the card, and turning keys and clicks into events. The server plans.

import { DecidingScreen, SETTLE_MS } from "../browser/deciding.js";
import { afterNextFrame, element } from "../browser/dom.js";
import { counted } from "../browser/format.js";
import { mountOnce } from "../browser/mount.js";
import { markedAfter, markedParts, VERDICTS } from "../browser/verdicts.js";
import { CrossCard } from "./card.js";
import { OwnCrossDialog, PlanControls } from "./controls.js";
import { PlanLists } from "./lists.js";
import { crossId, crossName, Plan } from "./plan.js";

class CrossDesk extends DecidingScreen {
  constructor(delivery) {
    super(delivery);
    Object.assign(this, { cardId: null, cardPair: null, seen: false, nouns: ["cross", "crosses"] });
    this.controls = new PlanControls(this);
    this.card = new CrossCard(this);
    this.lists = new PlanLists(this);
    this.root = element("div.desk.crosses", {}, this.controls.root, this.messages, element("div.panes", {}, this.card.root, this.lists.root), this.toast);
    this.fillWindow(this.card.root);
  }

  view() {
    const keep = [this.cardPair, ...this.unsent().flatMap((event) => event.crosses ?? [])].filter(Boolean);
    return { keep, position: this.screen?.position, names: Boolean(this.asking?.root.open && !this.asking.names) };
  }

  take(screen) {
    const earlier = this.screen;
    // An answer to an earlier request may not mention what is on screen by now.
    const same = earlier?.database === screen.database && JSON.stringify(earlier.traits) === JSON.stringify(screen.traits);
    for (const pair of same ? this.view().keep.filter((each) => earlier.lines[crossId(each)]) : []) {
      screen.lines[crossId(pair)] ??= earlier.lines[crossId(pair)];
      for (const name of pair) screen.parents[name] ??= earlier.parents[name];
    }
    if (screen.names) this.asking?.offer(screen.names);
    this.screen = screen;
  }

  draw() {
    if (!this.screen) return;
    const earlier = this.plan;
    const plan = (this.plan = new Plan(this.screen, this.unsent()));
    // A click on "Accept the proposed" that comes as the proposals change was meant for the earlier ones.
    if (earlier && plan.proposed.some((cross) => !earlier.proposes(cross.id))) this.proposedAt = performance.now();
    if (!this.cardId && !this.replanning()) this.show((plan.proposed[0] ?? (this.canDecide() ? null : plan.accepted[0]))?.pair);
    if (this.inView() && !this.seen) {
      const id = this.cardId;
      afterNextFrame(() => (this.seen ||= this.cardId === id));
    }
    this.root.classList.toggle("viewing", this.screen.viewOnly);
    this.root.ariaBusy = String(plan.events.length > 0 || Boolean(this.cardId && !this.inView()));
    this.controls.draw(plan);
    this.card.draw(plan, this.inView());
    this.lists.draw(plan);
  }

  inView = () => this.plan?.get(this.cardId);
  // Whether the proposals on screen are about to be replaced.
  replanning = () => this.plan.events.some((event) => event.kind === "planning" || event.displaces);

  whyNoCard() {
    const { accepted, events, screen } = this.plan;
    if (this.cardId || (events.length && accepted.length < screen.target)) return ["Working it out…", ""];
    if (!this.canDecide()) return ["No cross was accepted", ""];
    if (accepted.length >= screen.target) return ["The plan is complete", "Download it and finish it under Crossing list. You can still look at any cross, or add your own."];
    return ["No further cross can be proposed", screen.warning];
  }

  // Which cross is in view. It changes only by the breeder's own action, never because a new plan arrives.

  show(pair) {
    const id = pair ? crossId(pair) : null;
    if (id !== this.cardId) Object.assign(this, { cardId: id, cardPair: pair, seen: false });
  }

  pick(id) {
    this.show(this.plan.get(id).pair);
    this.draw();
    this.card.root.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    const crosses = this.lists.listed(this.plan);
    const cross = crosses[crosses.findIndex(({ id }) => id === this.cardId) + by];
    if (!cross) return;
    this.pick(cross.id);
    this.lists.scroller.querySelector("tr.viewed")?.scrollIntoView({ block: "nearest" });
  }

  showOwn(pair) {
    this.show(pair);
    this.delivery.sendSoon();
    this.draw();
  }

  // Actions.

  // `upcoming` is a proposed cross for the card. The server keeps it in the plan when it plans again.
  advance(event, next, upcoming) {
    if (this.record({ ...event, upcoming })) this.show(next);
    this.draw();
    this.tick();
  }

  eventFor(crosses, change) {
    const byId = (parts) => Object.fromEntries(crosses.map((cross) => [cross.id, parts(cross)]));
    return {
      ...this.markOf(crosses[0], change),
      name: crosses.length > 1 ? counted(crosses.length, ...this.nouns) : crosses[0].name,
      crosses: crosses.map((cross) => cross.pair),
      follows: crosses.flatMap((cross) => cross.follows),
      earlier: byId(markedParts),
      changes: byId((cross) => markedAfter(cross, change, this.screen.choices.other)),
    };
  }

  mark(cross, change) {
    const moves = change.verdict && cross.id === this.cardId;
    // Accepting a cross that was not proposed takes the place of one that was, and only the server knows which.
    const displaces = change.verdict === "accept" && cross.verdict !== "accept" && !this.plan.proposes(cross.id);
    const following = displaces ? null : this.plan.proposed.find(({ id }) => id !== cross.id)?.pair;
    const next = moves ? following : this.cardPair;
    const event = { ...this.eventFor([cross], change), displaces };
    if (JSON.stringify(event.after) !== JSON.stringify(event.before)) return this.advance(event, next, next && this.plan.proposes(crossId(next)) ? next : undefined);
    this.show(next);
    this.draw();
  }

  decide(change) {
    if (this.seen && this.inView()) this.mark(this.inView(), change);
  }

  acceptRest() {
    const { proposed } = this.plan;
    if (!proposed.length || this.replanning() || performance.now() - this.proposedAt < SETTLE_MS) return;
    this.advance(this.eventFor(proposed, VERDICTS.accept.change), null);
    this.say(`Accepted ${counted(proposed.length, ...this.nouns)}, as one step to undo.`);
  }

  undo() {
    const step = this.plan.steps.at(-1);
    if (!step || !this.canDecide()) return;
    const [ids, pairs] = [Object.keys(step.before), Object.keys(step.before).map((id) => this.plan.get(id)?.pair).filter(Boolean)];
    const [only] = ids.length === 1 ? pairs : [];
    const name = only ? crossName(only) : counted(ids.length, ...this.nouns);
    this.advance({ kind: "undo", undoes: step.id, name, crosses: pairs, before: this.plan.get(ids[0]) && markedParts(this.plan.get(ids[0])), changes: step.before, displaces: !only }, only);
    this.say(`Undone: ${name}.`);
  }

  replan(diversity) {
    this.advance({ kind: "planning", diversity }, null);
  }

  swap() {
    const cross = this.inView();
    if (cross && !cross.verdict && this.canDecide()) this.showOwn(cross.pair.toReversed());
  }

  askForOwn() {
    if (!this.canDecide()) return;
    this.asking = new OwnCrossDialog((pair) => this.showOwn(pair));
    this.root.appendChild(this.asking.root).showModal();
    this.delivery.sendSoon();
  }

  decisions() {
    return [VERDICTS.accept, VERDICTS.reject];
  }

  keys() {
    return {
      n: () => this.openNotes(this.inView()),
      o: () => this.askForOwn(),
      s: () => this.swap(),
      arrowdown: () => this.step(1),
      arrowup: () => this.step(-1),
    };
  }
}

export default mountOnce(CrossDesk);
