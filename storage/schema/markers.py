"""Tables for marker files. Each is kept as it came, so that filters and matches can change later."""

from sqlalchemy import JSON, Column, Double, Integer, LargeBinary, Table, Text

from storage.schema.base import metadata, owner

panels = Table(
    "panels",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("ploidy", Integer, nullable=False),
    Column("marker_count", Integer, nullable=False),
    # Lists with one item a marker. An allele is "" where the file does not show it.
    Column("markers", JSON, nullable=False),
    Column("counted", JSON, nullable=False),
    Column("other", JSON, nullable=False),
    # Where the breeder gave it. Otherwise it follows from the file's lines.
    Column("year", Integer),
)

samples = Table(
    "samples",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("position", Integer, primary_key=True, autoincrement=False),
    # As the lab spelt it.
    Column("name", Text, nullable=False),
    # It follows from the names here and in the tables.
    owner("line_id", "lines"),
    Column("call_rate", Double, nullable=False),
    Column("heterozygosity", Double),
    # The line that the breeder said it is: its own name to match no other, and "" to match none at all.
    Column("same_as", Text),
)

# The calls of consecutive samples: one byte each, sample after sample, compressed with zlib.
call_blocks = Table(
    "call_blocks",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("start", Integer, primary_key=True, autoincrement=False),
    Column("stop", Integer, nullable=False),
    Column("calls", LargeBinary, nullable=False),
)

# Where a map or a marker file places its markers, as lists with one item a marker.
marker_positions = Table(
    "marker_positions",
    metadata,
    owner("import_id", "imports", key=True, index=False),
    Column("markers", JSON, nullable=False),
    Column("chromosomes", JSON, nullable=False),
    Column("centimorgans", JSON, nullable=False),
    Column("base_pairs", JSON, nullable=False),
)
