"""The layouts in which labs, databases and scripts write each format. All hold the same calls."""

import numpy as np
import pytest

from recommender.errors import UserError
from recommender.genomics.doses import MISSING

LINES = ["W-1", "W-2", "W-3", "W-4"]
MARKERS = [f"1_{100_000 + j}" for j in range(24)]
DOSES = np.array([np.roll([0, 0, 1, -1] if j % 2 else [0, 2, 0, 1], j) for j in range(24)])
"""Markers by lines. The counted allele is the rarer."""
NUMBERS, PAIRS, GT, DART = "0 1 2 NA", "AA AG GG NN", "0/0 0/1 1/1 ./.", "0 2 1 -"
HAPMAP = "rs#,alleles,chrom,pos,strand,assembly#,center,protLSID,assayLSID,panelLSID,QCcode"
HAPMAP_ROW = "{},A/G,1,2,+,NA,NA,NA,NA,NA,NA"
VCF, VCF_ROW = "#CHROM,POS,ID,REF,ALT,QUAL,FILTER,INFO,FORMAT", "1,2,{},A,G,.,PASS,.,GT"


def by_marker(header, labels, codes, above="", after=("", "")):
    rows = [
        ",".join([labels.format(name, *name.split("_")), *np.array(codes.split())[doses]]) + after[1]
        for name, doses in zip(MARKERS, DOSES, strict=True)
    ]
    return above + "\n".join([",".join([header, *LINES]) + after[0], *rows])


def by_line(header, labels, codes, between=()):
    rows = [
        ",".join([labels.format(name), *np.array(codes.split())[doses]])
        for name, doses in zip(LINES, DOSES.T, strict=True)
    ]
    return "\n".join([",".join([header, *MARKERS]), *(first + cell * 24 for first, cell in between), *rows])


def stars(count):
    return 2 * ("*," * count + "Order 1,Order 1,Order 1,Order 1\n")


def on_its_side(text):
    return "\n".join(map("\t".join, zip(*(row.split(",") for row in text.splitlines()), strict=True)))


DIALECTS = {
    "HapMap saved by R": by_marker("," + HAPMAP.replace("#", "."), "7," + HAPMAP_ROW, PAIRS),
    "HapMap of doses": by_marker(HAPMAP, HAPMAP_ROW, NUMBERS),
    "HapMap with H": by_marker(HAPMAP, HAPMAP_ROW, "A H G N"),
    "HapMap under DArT's stars": by_marker(HAPMAP, HAPMAP_ROW, PAIRS, stars(11)),
    "VCF saved by R": by_marker(VCF[1:], VCF_ROW, GT),
    "VCF with a long comment": by_marker(VCF, VCF_ROW, GT, f'##fileformat=VCFv4.2\n##by="{"x" * 200_000}\n'),
    "VCF with -1": by_marker(VCF, VCF_ROW, "0/0 0/1 1/1 -1/-1"),
    "VCF with DS and empty GT": by_marker(VCF, VCF_ROW + ":DS", "./.:0 ./.:1 ./.:2 ./.:."),
    "VCF on its side": "##fileformat=VCFv4.0\n" + on_its_side(by_marker(VCF, VCF_ROW, GT)),
    "GT by position": by_marker("CHROM,POS", "{1},{2}", GT),
    "DArT cut down": by_marker("AlleleID,CloneID,SNP", "{},7,5:A>G", DART),
    "DArT with added columns": by_marker("AlleleID,SNP,RepAvg,depth,arm", "{},5:A>G,1,9.5,1AL", DART),
    "DArT in letters": by_marker("MarkerName,Variant,FreqHets", "{},5:A>G,0.2", "A:A A:G G:G -", stars(3)),
    "Axiom calls": by_marker("probeset_id", "{}", "0 1 2 -1", "#%setting=1\n" * 300),
    "Axiom export": by_marker("probeset_id", "{}", "AA AB BB NoCall", "", (",Chr_id,Allele_A", ",1,A")),
    "statistics first": by_marker("marker,MAF,missing", "{},0.3,0", NUMBERS),
    "statistics last": by_marker("marker", "{}", NUMBERS, "", (",MAF,CallRate", ",0.3,1")),
    "R/qtl": by_line("id", "{}", "A H B -", [("", ",1"), ("", ",12.5")]),
    "map under the header": by_line("line", "{}", NUMBERS, [("chrom", ",1"), ("pos", ",5000")]),
    "subpopulations": by_line("line,subpop", "{},2", NUMBERS),
    "one row a call": "sample,marker,genotype\n"
    + "".join(
        f"{line},{marker},{PAIRS.split()[dose]}\n"
        for marker, doses in zip(MARKERS, DOSES, strict=True)
        for line, dose in zip(LINES, doses, strict=True)
    ),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_gives_the_same_calls(read, name):
    found = read(DIALECTS[name])
    assert (found.lines, found.markers) == (LINES, MARKERS)
    assert found.calls.T.tolist() == np.where(DOSES < 0, MISSING, DOSES * 120).tolist()


@pytest.mark.parametrize("inbred", [False, True])
@pytest.mark.parametrize("codes", ["021", "012"])
def test_dart_names_alone_do_not_settle_the_coding(read, codes, inbred):
    rng = np.random.default_rng(0)
    frequencies = rng.uniform(0.03, 0.97, (200, 1))
    doses = 2 * rng.binomial(1, frequencies, (200, 60)) if inbred else rng.binomial(2, frequencies, (200, 60))
    doses[0, 0] = 1
    rows = [f"{j}|F|0-5:A>G-5:A>G," + ",".join(codes[dose] for dose in row) for j, row in enumerate(doses)]
    found = read("\n".join(["AlleleID," + ",".join(f"W{i}" for i in range(60)), *rows]))
    assert (doses * 120 == found.calls.T).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("".join(f"F1 W{i} 0 0 0 -9 A A A G 0 0\n" for i in range(6)), r"is PLINK's \.ped"),
        ("AlleleID,CloneID,a,b\nm|Ref,m,140,0\nm|Alt,m,3,95\n", "read counts"),
        (by_line("line", "{}", "A_A A_G G_G NA"), "A_A, A_G, G_G, NA are in no coding that is known"),
        ("line,marker,dose\n" + "".join(f"W{i},snp1,{i % 3}\n" for i in range(9)), "repeats its markers"),
        ("".join(f'"W{i} 0 1 2 NA 2 0"\n' for i in range(6)), "whole rows in single cells"),
    ],
    ids=range(5),
)
def test_lookalikes_are_named_for_what_they_are(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_sheet_with_many_markers_beside_its_traits_stays_a_lines_table(read):
    table = read(by_line("line,selected,yield", "{},1,55.5", "A:A A:G G:G ?"))
    assert (list(table.traits), list(table.texts)) == (["yield"], MARKERS)
