// The server's last screen with the outbox laid over it: what is true once everything has been delivered.

// A line without what changes with every event in the log, and is no cause to draw it again.
export const shownParts = (line) => ({ ...line, known: null, follows: null });

export class Lines {
  // Events carry `before` and `after`, their line's marked parts, which only this overlay reads.
  constructor(screen, events) {
    this.screen = screen;
    this.changed = new Map();
    this.events = events;
    this.counts = { ...screen.counts };
    this.left = screen.round.left;
    this.steps = [...screen.steps];
    for (const event of events) {
      if (event.kind === "mark" && event.by === screen.user) this.steps.push({ ...event, count: 1 });
      if (event.kind === "undo") this.steps = this.steps.filter((step) => step.id !== event.undoes);
      if (event.after) this.apply(event);
    }
  }

  apply({ line, before, after }) {
    const from = this.get(line) ?? before;
    this.counts[this.tabOf(from)] -= 1;
    this.counts[this.tabOf({ ...from, ...after })] += 1;
    this.left += Boolean(from.verdict) - Boolean(after.verdict);
    this.changed.set(line, after);
  }

  // `follows` names the unsent events that went into it.
  get(id) {
    const line = this.screen.lines[id];
    if (!this.changed.has(id)) return line;
    return line && { ...line, ...this.changed.get(id), follows: this.events.filter((event) => event.line === id).map((event) => event.id) };
  }

  tabOf(line) {
    return line.verdict ?? (line.breaks?.length && !line.tags.includes(this.screen.choices.rescued) ? "aside" : "next");
  }

  // The server's list for a tab, without the lines that have left it since and with those that have come.
  listed(tab) {
    const ids = new Set([...this.screen.list.ids, ...this.changed.keys()]);
    return [...ids].filter((id) => this.get(id) && this.tabOf(this.get(id)) === tab);
  }

  // The undecided lines, best first; one whose decision is being undone comes back at the front.
  // `accepting` is a line that is about to be accepted.
  queue(accepting) {
    const returning = [...this.changed.keys()].filter((id) => !this.screen.queue.includes(id));
    return [...returning, ...this.screen.queue].filter((id) => this.get(id) && this.tabOf(this.get(id)) === "next" && !this.capped(this.get(id), accepting));
  }

  // The next card comes before the server's answer, so the cap per family has to count the outbox too.
  capped(line, accepting) {
    const { cap, lines, choices } = this.screen;
    if (!cap || !line.sibs || line.tags.includes(choices.rescued)) return false;
    const sibs = [...new Set([...this.changed.keys(), accepting])].filter((id) => id !== line.id && lines[id]?.family === line.family);
    const gained = (id) => (id === accepting || this.get(id).verdict === "accept") - (lines[id].verdict === "accept");
    return sibs.reduce((count, id) => count + gained(id), line.sibs.accept ?? 0) >= cap;
  }
}
