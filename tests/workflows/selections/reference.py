"""What a cohort's lists should hold, in plain dictionaries and with none of the product's code."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Step:
    id: str
    by: str
    verdicts: dict
    """By line. None leaves a line undecided again."""
    yields: dict
    """What each line's yield was, as far as whoever decided could see."""
    source: str = ""
    """The tab or the workbook that it came from."""


@dataclass
class List:
    steps: list = field(default_factory=list)
    """Those that were acknowledged, and have not been undone."""
    ever: set = field(default_factory=set)
    """The ids of all that were acknowledged."""
    finished: bool = False

    def add(self, step):
        assert not self.finished
        self.steps.append(step)
        self.ever.add(step.id)

    def last_on(self, line):
        return next((step for step in reversed(self.steps) if line in step.verdicts), None)

    @property
    def verdicts(self):
        last = {line: verdict for step in self.steps for line, verdict in step.verdicts.items()}
        return {line: verdict for line, verdict in last.items() if verdict}


def agreed(first, second):
    """What a meeting starts with: lines that both accept, and those that whoever decided them rejects."""
    given = {line: {first.get(line), second.get(line)} for line in first | second}
    return {line: "accept" for line, both in given.items() if both == {"accept"}} | {
        line: "reject" for line, both in given.items() if both - {None} == {"reject"}
    }


@dataclass
class Tab:
    name: str
    user: str
    selection: object = None
    seen: str = ""
    """The last event that it has heard of."""
    knows: set = field(default_factory=set)
    """The ids of the steps that it has shown or made."""
    yields: dict = field(default_factory=dict)
    version: int = 0
    outbox: list = field(default_factory=list)


@dataclass
class Unsent:
    selection: object
    message: dict
    step: Step
    knows: set
    """What the breeder had been shown on making it, or on choosing to apply it all the same."""
    remedy: tuple = ()
    """While it is held: the refusal's amendment, and the steps that stood then."""


@dataclass
class Workbook:
    selection: object
    code: str
    exported: dict
    yields: dict
    cells: dict
    written_in: set = field(default_factory=set)
    unread: set = field(default_factory=set)
    """The lines written in since it was last brought back."""
