"""Processes killed at random moments in decisions, imports and migrations. Argument: how many (100)."""

import os
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from itertools import cycle, islice, product
from pathlib import Path
from random import Random

from benchmarks.timing import print_table
from storage.backups import FOLDER_VARIABLE
from storage.database import Database
from tests.kills import JOBS, kill_during
from tests.postgresql import running_cluster
from tests.seasons import uncached, work_a_season
from workflows.core.workspace import LocalOwner, ensure_programme, open_programme


def main(kills: int = 100) -> None:
    """It stops with an error at the first half-done step, changed row or damaged file."""
    results, random = defaultdict(list), Random(0)
    with tempfile.TemporaryDirectory() as name, running_cluster(durable=True) as cluster:
        os.environ[FOLDER_VARIABLE] = name
        seasons = {"SQLite": f"{name}/season.sqlite", "PostgreSQL": cluster.new_database()}
        for location in seasons.values():
            with closing(Database(location)) as database:
                work_a_season(ensure_programme(database, LocalOwner()), Path(name))
        for number, (kind, job) in enumerate(islice(cycle(product(seasons, JOBS)), kills)):
            (folder := Path(name, str(number))).mkdir()
            season = seasons[kind]
            copy = shutil.copy(season, folder) if kind == "SQLite" else cluster.new_database(season)
            with closing(Database(copy)) as database:
                workspace = uncached(open_programme(database, LocalOwner()))
                results[kind, job].append(kill_during(JOBS[job], workspace, folder, random))
    print_table(
        ["Database", "Killed during", "Kills", "Steps acknowledged", "Lost", "Stored, not yet acknowledged"],
        (
            [
                *key,
                len(runs),
                sum(acknowledged for acknowledged, _ in runs),
                sum(max(acknowledged - found, 0) for acknowledged, found in runs),
                sum(found > acknowledged for acknowledged, found in runs),
            ]
            for key, runs in results.items()
        ),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
