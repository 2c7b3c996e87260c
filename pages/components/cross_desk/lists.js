// Beside the card: the plan's crosses, the rejected ones, its parents, and what the predictions rest on.

import { element, redraw } from "../browser/dom.js";
import { fixed, number, percent, signed, spaced } from "../browser/format.js";

const TABS = { plan: "Plan", rejected: "Rejected", parents: "Parents", basis: "How it is predicted" };

export class PlanLists {
  constructor(desk) {
    Object.assign(this, { desk, tab: "plan" });
    this.tabs = element("div", { role: "tablist" });
    this.rest = element("button.quiet.rest", { onclick: (click) => desk.clicked(click, () => desk.acceptRest()) });
    this.scroller = element("div.scroller", { tabindex: 0, role: "group", "aria-label": "The plan" });
    this.root = element("section.table", {}, element("div.tabs", {}, this.tabs, this.rest), this.scroller);
  }

  listed = (plan) => (this.tab === "rejected" ? plan.rejected : plan.crosses);

  show(tab) {
    this.tab = tab;
    this.desk.draw();
  }

  draw(plan) {
    const { screen } = plan;
    const uses = [...plan.uses()];
    const counts = { plan: plan.crosses.length, rejected: plan.rejected.length, parents: uses.length };
    redraw(this.tabs, [this.tab, counts], () => Object.entries(TABS).map(([tab, label]) =>
      element("button", { role: "tab", "aria-selected": `${tab === this.tab}`, onclick: () => this.show(tab) },
        label, " ", tab in counts && element("span.count", {}, number(counts[tab])))));
    this.rest.textContent = `Accept the ${number(plan.proposed.length)} proposed`;
    this.rest.hidden = this.tab !== "plan" || plan.proposed.length < 2 || !this.desk.canDecide();
    if (this.tab === "basis") return redraw(this.scroller, screen.basis, () => element("ul.sentences", {}, screen.basis.map((text) => element("li", {}, text))));
    if (this.tab === "parents") return redraw(this.scroller, [uses, screen.traits], () => this.parents(screen, uses));
    const crosses = this.listed(plan);
    const rows = crosses.map(({ id, verdict, family, figures, cautions }) => [id, verdict, family, figures, cautions]);
    redraw(this.scroller, [this.tab, rows, screen.traits], () => this.crosses(screen, crosses));
    this.scroller.querySelectorAll("tbody tr").forEach((row, at) => row.classList.toggle("viewed", crosses[at].id === this.desk.cardId));
  }

  crosses({ traits }, crosses) {
    if (!crosses.length) return element("p.foot", {}, this.tab === "plan" ? "The plan has no cross." : "No cross has been rejected.");
    const head = element("tr", {},
      element("th.name", {}, "Female × male"),
      element("th", { title: "The best tenth of the progeny on your index, in standard deviations from the cohort's mean" }, "Best tenth"),
      element("th", {}, "You would accept"),
      traits.map((trait) => element("th", { title: "The progeny's mean" }, spaced(trait.name))));
    const row = ({ id, name, verdict, family, figures, cautions }) => element(`tr.${verdict ?? ""}`, { onclick: () => this.desk.pick(id) },
      element("td.name", { title: name },
        element("button.link", {}, name),
        verdict === "accept" && element("small", {}, family ?? "accepted"),
        cautions.length ? element("span.chip.reject", { title: cautions.join(". "), role: "img", "aria-label": cautions.join(". ") }, "!") : null),
      element("td", {}, signed(figures?.merit)),
      element("td.index", {}, percent(figures?.share)),
      traits.map((trait, column) => element("td", {}, fixed(figures?.mean[column], trait.decimals))));
    return element("table", {}, element("thead", {}, head), element("tbody", {}, crosses.map(row)));
  }

  parents({ traits, parents }, uses) {
    const head = element("tr", {}, element("th.name", {}, "Parent"), element("th", {}, "Crosses"), traits.map((trait) => element("th", {}, spaced(trait.name))));
    const row = ([name, count]) => element("tr", {},
      element("td.name", {}, element("b", {}, name), element("small", {}, parents[name].origin)),
      element("td.index", {}, count),
      traits.map((trait, column) => element("td", {}, fixed(parents[name].values?.[column], trait.decimals))));
    return element("table", {}, element("thead", {}, head), element("tbody", {}, uses.map(row)));
  }
}
