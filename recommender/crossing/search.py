"""The search for the crosses with the most merit at a bound on their parents' group coancestry.

Coancestry is given a price, which rises while the plan is over the bound and falls while it is under. Each
move changes a parent or a whole cross, or lets two crosses exchange partners. The best move is taken even if
it loses, and a cross that has just left may not return at once (tabu search). The best plan seen within the
bound is kept.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from recommender.arrays import Floats, Ints

_ENDS_AT_ONCE = 40
"""How many of the plan's places for a parent one move considers."""
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Mating:
    """Parents are counted from 0, and a cross is two of them in either order."""

    merit: Floats
    """(parents, parents) symmetric, and -inf for a cross that may not be proposed."""
    best: Floats
    """(parents,) the highest merit of each."""
    coancestry: Floats
    cap: int

    def group_coancestry(self, crosses: Ints) -> float:
        parents = crosses.ravel()
        return float(self.coancestry[np.ix_(parents, parents)].mean()) if len(parents) else 0.0


class PlanSearch:
    """Holds the `fixed` crosses and the `free` ones, each (crosses, 2), and changes only the latter."""

    def __init__(self, mating: Mating, fixed: Ints, free: Ints, barred: Ints) -> None:
        self._mating, self._fixed, self.free = mating, fixed, free.copy()
        self._open = mating.merit.copy()
        """The merit of each cross that can enter now."""
        for first, second in (*fixed, *free, *barred):
            self._close(first, second)
        self._own = mating.coancestry.diagonal().copy()
        self._count()

    def resize(self, wanted: int, price: float) -> None:
        """Bring the free crosses within the cap and to this number, or as near to it as can be."""
        price /= 4 * (wanted + len(self._fixed)) or 1
        while len(self.free):
            over = (self._uses[self.free] > self._mating.cap).any(axis=1)
            if len(self.free) <= wanted and not over.any():
                break
            worth = self._merits() - 2 * price * self._related[self.free].sum(axis=1)
            self._keep(np.delete(self.free, np.lexsort((worth, ~over))[0], axis=0))
        while len(self.free) < wanted:
            if not self._add_best(price):
                self._fit_most(wanted)
                return

    def improve(self, bound: float, price: float, moves: int) -> None:
        """`price` is a first guess at the mean merit that a unit of group coancestry is worth.

        A bound of -inf asks for the least coancestry.
        """
        if not len(self.free):
            return
        size = 2 * (len(self.free) + len(self._fixed))
        # Sums take the place of means: of merit over the crosses, and of coancestry over pairs of parents.
        bound, price = (bound + _ROUNDING) * size**2, price / (2 * size)
        rng, resting = np.random.default_rng(0), deque[tuple[int, int]]()
        best, least_excess, most_merit = self.free.copy(), np.inf, -np.inf
        for move in range(moves):
            merits, total = self._merits(), float(self._uses @ self._related)
            merit, excess = merits.sum(dtype=float), max(total - bound, 0) if bound > -np.inf else total
            if (excess, -merit) < (least_excess, -most_merit):
                best, least_excess, most_merit = self.free.copy(), excess, merit
            ends = np.arange(self.free.size)
            ends = (
                ends
                if len(ends) <= _ENDS_AT_ONCE
                else (move * _ENDS_AT_ONCE + ends[:_ENDS_AT_ONCE]) % len(ends)
            )
            gains, rises, exchanges = self._moves(ends, merits)

            within = np.where(rises <= bound - total, gains, -np.inf)
            row, parent = divmod(int(within.argmax()), within.shape[1])
            if within[row, parent] > -np.inf and (
                least_excess or merit + within[row, parent] > most_merit + 1e-6
            ):
                best, least_excess, most_merit = self.free.copy(), 0, merit + within[row, parent]
                best.flat[ends[row]] = parent

            worth = gains - price * rises
            row, parent = divmod(int(worth.argmax()), worth.shape[1])
            one, other = divmod(int(exchanges.argmax()), exchanges.shape[1])
            replacing, exchanging = worth[row, parent], exchanges[one, other]
            stuck = max(replacing, exchanging) <= 1e-6
            if stuck:
                price *= np.exp(rng.uniform(0, 0.4) * (1 if total > bound else -1))
            # Exchanges leave the coancestry alone, so taking every small loss among them would lead nowhere.
            if exchanging > replacing and (not stuck or rng.random() < 0.2):
                changes = (ends[one], self.free.item(other)), (other, self.free.item(ends[one]))
                left = [self._replace(*change) for change in changes]
            elif stuck and (replacing == -np.inf or rng.random() < 0.3):
                left = self._renew(int(rng.integers(len(self.free))), price)
            else:
                left = [self._replace(ends[row], parent)]
            resting.extend(left)
            for _ in range(len(resting) - rng.integers(1, 8) if left else len(resting)):
                self._reopen(*resting.popleft())
        for cross in resting:
            self._reopen(*cross)
        self._keep(best)

    def _moves(self, ends: Ints, merits: Floats) -> tuple[Floats, Floats, Floats]:
        """What a new parent at each end adds to the merit and to the coancestry, both (ends, parents).

        Also what it adds to the merit to exchange the parents at two ends, (ends, all ends).
        """
        parents, partners, merits = self.free.ravel(), self.free[:, ::-1].ravel(), merits.repeat(2)
        leaving = parents[ends]
        gains = self._open[partners[ends]] - merits[ends, None]
        exchanges = gains[:, parents] + self._open[leaving][:, partners] - merits
        gains[:, self._uses >= self._mating.cap] = -np.inf
        rises = -2 * self._mating.coancestry[leaving]
        rises += 2 * self._related + self._own
        rises += (self._own - 2 * self._related)[leaving, None]
        return gains, rises, exchanges

    def _add_best(self, price: float) -> bool:
        """False if no cross can enter."""
        cost = np.where(self._uses < self._mating.cap, price * (2 * self._related + self._own), np.inf)
        promising = np.argsort(2 * cost - self._mating.best, kind="stable")
        for rows in (promising[:_ENDS_AT_ONCE], promising):
            worth = self._open[rows] - cost[rows, None] - cost - 2 * price * self._mating.coancestry[rows]
            row, partner = divmod(int(worth.argmax()), len(cost))
            if worth[row, partner] > -np.inf:
                self._add(rows[row], partner)
                return True
        return False

    def _add(self, first: int, second: int) -> None:
        self.free = np.vstack([self.free, [first, second]])
        self._close(first, second)
        self._add_use(first, 1)
        self._add_use(second, 1)

    def _renew(self, at: int, price: float) -> list[tuple[int, int]]:
        """Replace a whole cross, since with few pairs allowed one parent at a time leads nowhere."""
        first, second = self.free[at].tolist()
        self.free = np.delete(self.free, at, axis=0)
        self._add_use(first, -1)
        self._add_use(second, -1)
        if self._add_best(price):
            return [(first, second)]
        self._add(first, second)
        return []

    def _fit_most(self, wanted: int) -> None:
        """Where the best crosses first lead into a corner, find how many can be made at all."""
        self._keep(self.free[:0])
        room = np.maximum(self._mating.cap - self._uses, 0)
        possible = (self._open > -np.inf) & (room > 0) & (room > 0)[:, None]
        first, second = np.nonzero(np.triu(possible))
        if not len(first):
            return
        # A parent with very many possible partners loses nothing by being offered a sample of them.
        partners = possible.sum(axis=1)
        offered = np.random.default_rng(0).random(len(first)) * np.minimum(partners[first], partners[second])
        crosses = np.column_stack([first, second])[offered < 3 * min(self._mating.cap, wanted) + 20]
        each = np.arange(len(crosses))
        uses = csr_array((np.ones(crosses.size), (crosses.ravel(), each.repeat(2))), (len(room), len(each)))
        ones = np.ones(len(each))
        made = milp(
            -ones, integrality=ones, bounds=Bounds(0, 1), constraints=LinearConstraint(uses, ub=room)
        ).x
        self._keep(crosses[made > 0.5][:wanted])

    def _merits(self) -> Floats:
        return self._mating.merit[self.free[:, 0], self.free[:, 1]]

    def _replace(self, end: int, parent: int) -> tuple[int, int]:
        """Returns the cross that left, which stays closed."""
        leaving, partner = self.free.item(end), self.free.item(end ^ 1)
        self.free.flat[end] = parent
        self._close(parent, partner)
        self._add_use(leaving, -1)
        self._add_use(parent, 1)
        return leaving, partner

    def _keep(self, free: Ints) -> None:
        self._reopen(*self.free.T)
        self._close(*free.T)
        self.free = free
        self._count()

    def _close(self, first: Ints | int, second: Ints | int) -> None:
        self._open[first, second] = self._open[second, first] = -np.inf

    def _reopen(self, first: Ints | int, second: Ints | int) -> None:
        self._open[first, second] = self._open[second, first] = self._mating.merit[first, second]

    def _count(self) -> None:
        parents = np.vstack([self._fixed, self.free]).ravel()
        self._uses = np.bincount(parents, minlength=len(self._own))
        self._related = self._mating.coancestry[parents].sum(axis=0)
        """Each parent's summed coancestry with those in the plan."""

    def _add_use(self, parent: int, change: int) -> None:
        self._uses[parent] += change
        self._related += change * self._mating.coancestry[parent]
