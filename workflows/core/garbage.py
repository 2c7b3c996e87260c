"""How often Python looks for objects that only refer to each other."""

import gc


def collect_rarely() -> None:
    """For the whole process. After every 700 objects, as by default, it takes a quarter of a large import."""
    gc.set_threshold(50_000, 10, 10)
