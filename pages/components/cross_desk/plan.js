// The server's last screen with the outbox laid over it: the plan as it is once everything has been delivered.

export const crossId = (pair) => pair.join("\t");
export const crossName = (pair) => pair.join(" × ");

export class Plan {
  // An event's `changes` holds the marked parts that each of its crosses has after it, and `earlier` before it.
  constructor(screen, events) {
    Object.assign(this, { screen, events, steps: [...screen.steps] });
    this.changed = Object.assign({}, ...events.map((event) => event.changes));
    for (const event of events) {
      if (event.kind === "mark" && event.by === screen.user) this.steps.push({ id: event.id, before: event.earlier });
      if (event.kind === "undo") this.steps = this.steps.filter((step) => step.id !== event.undoes);
    }
    const all = Object.keys(screen.lines).map((id) => this.get(id));
    this.accepted = all.filter((cross) => cross.verdict === "accept");
    this.rejected = all.filter((cross) => cross.verdict === "reject");
    const waiting = screen.queue.map((id) => this.get(id)).filter((cross) => !cross.verdict);
    this.proposed = screen.finished ? [] : waiting.slice(0, Math.max(screen.target - this.accepted.length, 0));
    this.crosses = [...this.accepted, ...this.proposed];
    this.diversity = events.findLast((event) => event.kind === "planning")?.diversity ?? screen.diversity.step;
  }

  // `follows` names the unsent events that went into it.
  get(id) {
    const cross = this.screen.lines[id];
    const follows = this.events.filter((event) => event.changes?.[id]).map((event) => event.id);
    return cross && { ...cross, ...this.changed[id], follows };
  }

  proposes = (id) => this.proposed.some((cross) => cross.id === id);

  // For each parent of the plan, in how many of its crosses it is, the most used first.
  uses() {
    const counts = new Map();
    for (const name of this.crosses.flatMap((cross) => cross.pair)) counts.set(name, (counts.get(name) ?? 0) + 1);
    return new Map([...counts].sort((first, second) => second[1] - first[1]));
  }

  // Over the plan's crosses; null if none has the figure.
  mean(figure) {
    const values = this.crosses.filter((cross) => cross.figures).map((cross) => cross.figures[figure]);
    return values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
  }
}
