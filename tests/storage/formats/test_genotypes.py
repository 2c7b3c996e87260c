import bz2
import gzip
import lzma
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING
from storage.formats.markers import cells
from storage.formats.registry import read_file
from tests import genotype_files as files

AWKWARD_NAMES = ["007", "NA", "1E5", "1.10", "1020.250060210", "B73/MO17", "Söl+", "a|b:c*", "Check", "Max"]
VCF_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA 1\tB\tC\n"


def assert_holds(found, panel):
    assert (found.lines, found.markers, found.ploidy) == (panel.lines, panel.markers, panel.ploidy)
    for j, (reference, alternate) in enumerate(zip(panel.references, panel.alternates, strict=True)):
        doses = panel.doses[:, j].astype(int)
        if found.counted:
            assert {found.counted[j], found.other[j]} <= {reference, alternate, ""}
            if found.counted[j] == reference or found.other[j] == alternate:
                doses = np.where(doses < 0, -1, panel.ploidy - doses)
        assert (
            found.calls[:, j].tolist() == np.where(doses < 0, MISSING, doses * FULL // panel.ploidy).tolist()
        )
    called = panel.doses[panel.doses >= 0]
    assert found.missing_share == pytest.approx((panel.doses < 0).mean())
    assert found.het_share == pytest.approx(((called > 0) & (called < panel.ploidy)).mean())


@pytest.mark.parametrize("name", files.WRITERS)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 10_000),
    n_lines=st.integers(3, 40),
    n_markers=st.integers(3, 60),
    ploidy=st.sampled_from([2, 3, 4, 6]),
)
def test_every_format_gives_back_the_same_genotypes(tmp_path_factory, name, seed, n_lines, n_markers, ploidy):
    writer = files.WRITERS[name]
    panel = files.random_panel(n_lines, n_markers, ploidy if writer in files.ANY_PLOIDY else 2, seed)
    panel = panel.shuffled(seed)
    assert_holds(read_file(writer(panel, tmp_path_factory.mktemp("panel"))), panel)


@pytest.mark.parametrize("name", files.WRITERS)
def test_names_are_text_and_blocks_join_up(tmp_path, monkeypatch, name):
    monkeypatch.setattr(cells, "_BLOCK_BYTES", 50)
    panel = files.random_panel(n_markers=300, lines=AWKWARD_NAMES)
    assert_holds(read_file(files.WRITERS[name](panel, tmp_path)), panel)


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\r\n\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().encode("utf-8-sig"),
        lambda data: data.decode().encode("cp1252"),
    ],
)
@pytest.mark.parametrize("name", ["numeric", "vcf", "hapmap", "dart_two_row", "kasp_report"])
def test_packing_encoding_and_line_ends_change_nothing(tmp_path, name, save):
    panel = files.random_panel(lines=AWKWARD_NAMES)
    path = files.WRITERS[name](panel, tmp_path)
    path.write_bytes(save(path.read_bytes()))
    assert_holds(read_file(path), panel)


def test_vcf_calls_of_every_shape(read):
    found = read(
        VCF_HEADER
        + "1\t5\t.\tA\tG\t.\t.\t.\tGT:DP\t0/.:3\t1|0\t.\n"
        + "1\t6\tm\tA\tG,T\t.\t.\t.\tDP:GT\t4:1/2\t4\t9:2/2\n"
        + "X\t7\tm\tAT\t.\t.\t.\t.\tGT\t0\t0\t0/0\n"
        + "X\t8\tn\tC\tT\t.\t.\t.\tDP\t1\t1\t1\n"
    )
    assert found.lines == ["A 1", "B", "C"]
    assert found.markers == ["1_5", "m", "m (2)", "n"]
    assert found.calls.T.tolist() == [[MISSING, 120, MISSING], [120, MISSING, 0], [0, 0, 0], [MISSING] * 3]
    assert (found.counted, found.other) == (["G", "G", "", "T"], ["A", "A", "AT", "C"])


def test_vcf_without_genotypes_gives_its_doses(read):
    text = VCF_HEADER + "1\t5\tm\tA\tG\t.\t.\t.\tDS:DP\t0.5:3\t2:3\t.:0\n"
    assert read(text).calls.ravel().tolist() == [60, 240, MISSING]
    assert read(text, ploidy=4).calls.ravel().tolist() == [30, 120, MISSING]


def test_a_dash_in_hapmap_is_a_deletion_only_where_the_marker_has_one(tmp_path, read):
    header = files.hapmap(files.random_panel(lines=list("abcde")), tmp_path).read_text().splitlines()[0]
    about = "1\t1\t+" + "\tNA" * 6
    found = read(f"{header}\nm1\t+/-\t{about}\t+\t+\t-\t0\tN\nm2\tA/G\t{about}\tA\tA\t-\tA\tA\n")
    assert found.calls.T.tolist() == [[0, 0, 240, 120, MISSING], [0, 0, MISSING, 0, 0]]
    assert found.counted == ["-", "G"]


@pytest.mark.parametrize(
    ("listed", "calls", "counted", "doses"),
    [
        ("-/A", "- - - A 0", "A", [0, 0, 0, 240, 120]),
        ("A/-", "A A - 0 0", "-", [0, 0, 240, 120, 120]),
        ("C/+", "C C C 0 N", "+", [0, 0, 0, 120, MISSING]),
        ("C/T/-", "C C T Y 0", "T", [0, 0, 240, 120, 0]),
        ("C/T", "C C T 0 0", "T", [0, 0, 240, MISSING, MISSING]),
    ],
)
def test_a_zero_in_hapmap_is_the_heterozygote_of_an_indel(tmp_path, read, listed, calls, counted, doses):
    header = files.hapmap(files.random_panel(lines=list("abcde")), tmp_path).read_text().splitlines()[0]
    found = read("\t".join([f"{header}\nm", listed, "1", "1", "+", *["NA"] * 6, *calls.split()]))
    assert (found.counted, found.calls.ravel().tolist()) == ([counted], doses)


def test_dart_without_its_star_rows_keeps_its_coding(tmp_path):
    panel = files.random_panel()
    path = files.dart_one_row(panel, tmp_path)
    path.write_text("\n".join(path.read_text().splitlines()[2:]))
    assert_holds(read_file(path), panel)


def test_dartag_pairs_rows_by_name(read):
    stars = "*,*,*,x,x,x\nMarkerName,AlleleType,FreqHets,a,b,c\n"
    found = read(stars + "m1,Ref,0.3,1,1,0\nm1,Snp,0.3,0,1,1\nm2,Ref,0,0,-,1\nm2,Snp,0,0,-,0\n")
    assert found.calls.T.tolist() == [[0, 120, 240], [MISSING, MISSING, 0]]


def test_silicodart_is_dominant(read):
    found = read("*,*,x,x,x\nCloneID,Reproducibility,a,b,c\n11,1,0,1,-\n12,1,1,1,0\n")
    assert (found.format, found.het_share) == ("SilicoDArT", None)
    assert found.calls.T.tolist() == [[0, 240, MISSING], [240, 240, 0]]


def test_dart_read_counts_are_named(read):
    with pytest.raises(UserError, match="read counts"):
        read("*,*,x,x\nAlleleID,CloneID,a,b\nm|Ref,m,140,0\nm|Alt,m,3,95\n")


def test_two_row_dart_that_lost_a_row_is_refused(tmp_path):
    path = files.dart_two_row(files.random_panel(), tmp_path)
    rows = path.read_text().splitlines()
    for lost in ([10], [10, 21]):
        path.write_text("\n".join(row for i, row in enumerate(rows) if i not in lost))
        with pytest.raises(UserError, match="two rows a marker"):
            read_file(path)


def test_repeats_in_a_long_report_agree_or_go_missing(read):
    rows = ["m1,a,A:G", "m1,a,G:A", "m1,b,A:A", "m1,b,G:G", "m1,c,A:A", "m1,c,?", "m1,NTC,NTC"]
    found = read("\n".join(["MarkerName,SampleName,SNPcall", *rows]))
    assert (found.lines, found.calls.ravel().tolist()) == (["a", "b", "c"], [120, MISSING, 0])


def test_illumina_final_report(read):
    header = "[Header]\nNum SNPs\t1\n[Data]\nSNP Name\tSample ID\tAllele1 - Top\tAllele2 - Top\tGC Score\n"
    found = read(header + "m\ta\tA\tA\t0.9\nm\tb\tA\tG\t0.9\nm\tc\t-\t-\t0\n")
    assert found.calls.ravel().tolist() == [0, 120, MISSING]


def test_an_illumina_sample_without_a_name_goes_by_its_id(read):
    header = "[Data]\nSNP Name\tSample ID\tSample Name\tAllele1 - Top\tAllele2 - Top\n"
    assert read(header + "m\t1\tCapo\tA\tA\nm\tW-2\t\tA\tG\n").lines == ["Capo", "W-2"]


def test_plink_raw_with_dominance_columns(read):
    found = read("FID IID PAT MAT SEX PHENOTYPE S1_5_A(/G) S1_5_HET\nf a 0 0 0 -9 2 0\nf b 0 0 0 -9 1 1\n")
    assert (found.markers, found.counted, found.other) == (["S1_5"], ["A"], ["G"])
    assert found.calls.ravel().tolist() == [240, 120]


def test_plink_trio_in_a_zip_or_incomplete(tmp_path):
    panel = files.random_panel()
    bed = files.plink_bed(panel, tmp_path)
    with zipfile.ZipFile(tmp_path / "lab.zip", "w") as archive:
        for suffix in (".bed", ".bim", ".fam"):
            archive.write(bed.with_suffix(suffix), f"results/x{suffix}")
    assert_holds(read_file(tmp_path / "lab.zip"), panel)
    bed.write_bytes(bed.read_bytes()[:-1])
    with pytest.raises(UserError, match="does not match"):
        read_file(bed)
    bed.with_suffix(".fam").unlink()
    with pytest.raises(UserError, match=r"the \.fam of the same name"):
        read_file(bed)


@pytest.mark.parametrize("lines", [["Alba", "Corin 2", "Ember"], ["W 1", "W 2", "W 3"]])
def test_plink_names_are_not_cut_at_a_space(tmp_path, lines):
    with pytest.raises(UserError, match="seems to hold a space"):
        read_file(files.plink_bed(files.random_panel(lines=lines), tmp_path))


@pytest.mark.parametrize("suffix", [".fam", ".raw"])
@pytest.mark.parametrize(
    ("ids", "lines"),
    [
        ("W24 1,W24 2,W25 1,7 7", "W24_1 W24_2 W25_1 7"),
        ("P1 Alba,P1 Std,P2 Std,0 7", "Alba P1_Std P2_Std 7"),
        ("F 1,F 1,F 2,G 3", "1 1 2 3"),
    ],
)
def test_plink_lines_of_different_families_stay_apart(tmp_path, suffix, ids, lines):
    path = files.plink_bed(files.random_panel(4), tmp_path).with_suffix(suffix)
    header = "FID IID PAT MAT SEX PHENOTYPE m_A\n" * (suffix == ".raw")
    path.write_text(header + "".join(f"{each} 0 0 0 -9{' 1' * bool(header)}\n" for each in ids.split(",")))
    found = read_file(path)
    assert (found.lines, "FID_IID" in str(found.assumed)) == (lines.split(), "_" in lines)


def test_a_repeated_sample_is_left_for_the_import_to_merge(tmp_path):
    panel = replace(files.random_panel(3), lines=["a", "b", "a"])
    assert_holds(read_file(files.vcf(panel, tmp_path)), panel)
