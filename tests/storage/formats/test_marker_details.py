"""Positions, calls that are none, and rows and columns that are no part of a genotype file."""

import gzip

import pytest

from recommender.errors import UserError
from recommender.genomics.doses import MISSING
from storage.formats.contents import Positions
from storage.formats.registry import read_file
from tests import genotype_files as files

PLACED = Positions(["1A", "2B"], [0.5, 12.0], [None, None])
ILLUMINA = "[Header]\nGSGT Version\t2.0.4\nNum SNPs\t3\n[Data]\n"


def vcf(fields, *records, filters=("PASS",) * 3):
    rows = (
        "\t".join(["1", str(at + 1), ".", "A", "G", ".", filters[at], ".", fields, *record.split()])
        for at, record in enumerate(records)
    )
    return "\n".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc", *rows])


@pytest.mark.parametrize(
    ("content", "positions"),
    [
        ("marker,chromosome,cM\nm1,1A,0.5\nm2,2B,12\n", PLACED),
        (
            "Consensus map\n\nLG;Locus;Position (cM);Source\n1A;m1;0,5;ours\nGroup two\n2B;m2;12;theirs\n",
            PLACED,
        ),
        ("name,chr,pos\nm1,1A,0.5\nm2,2B,12\nm3,1A,3\nm3,2B,3\nTotal,,15.5\n", PLACED),
        ("# fjFile = MAP\n1A\t150\nm1\t1A\t0.5\nm2\t2B\t12\n", PLACED),
        (
            "SNP,Chrom,Position\nm1,1,500\nm2,Un,90000\nm3,2,1200000\n",
            Positions(["1", "", "2"], [None] * 3, [500, None, 1200000]),
        ),
        (
            'marker,chr,cM,bp\nm1,1,1.250,"1,250"\nm2,1,NA,"2,000,000"\n',
            Positions(["1", "1"], [1.25, None], [1250, 2000000]),
        ),
        ("marker,chr,Mb\nm1,1,1.5\nm2,1,2\n", Positions(["1", "1"], [None, None], [1500000, 2000000])),
    ],
)
def test_maps(read, content, positions):
    found = read(content)
    assert (found.kind, found.markers[:2], found.positions) == ("map", ["m1", "m2"], positions)


def test_plink_s_map_has_no_header(tmp_path):
    (tmp_path / "wheat.map").write_text("1A m1 0.5 0\n2B m2 12 0\n")
    assert read_file(tmp_path / "wheat.map").positions == PLACED


def test_a_word_among_positions_is_pointed_out(read):
    with pytest.raises(UserError, match='row 3, column "cM": "distal" is no position'):
        read("marker,chromosome,cM\nm1,1A,0.5\nm2,2B,distal\n")


@pytest.mark.parametrize("writer", [files.vcf, files.hapmap, files.plink_bed])
def test_genotype_formats_keep_their_positions(tmp_path, writer):
    found = read_file(writer(files.random_panel(), tmp_path)).positions
    assert (set(found.chromosomes), found.base_pairs) == ({"1"}, list(range(1, 31)))


@pytest.mark.parametrize(
    "content",
    [
        "marker,chrom,position (cM),a,b,c\nsnp1,1A,0.5,0,1,2\nsnp2,2B,12,2,1,0\n",
        "marker,a,b,c,chrom,cM\nsnp1,AA,AG,GG,1A,0.5\nsnp2,CC,CT,TT,2B,12\n",
        "id,snp1,snp2\n,1A,2B\n,0.5,12\na,AA,BB\nb,AB,AB\nc,BB,AA\n",
    ],
)
def test_grids_keep_their_positions(read, content):
    found = read(content)
    assert (found.lines, found.positions) == (["a", "b", "c"], PLACED)


def test_dart_s_positions_are_those_of_the_snp(read):
    found = read(
        "AlleleID,CloneID,SNP,Chrom_Wheat,ChromPosTag_Wheat,ChromPosSnp_Wheat,RepAvg,a,b\n"
        "1|F|0-5:A>G,1,5:A>G,1A,100,105,1,0,2\n2|F|0-7:C>T,2,7:C>T,,0,0,1,1,2\n"
    )
    assert found.positions == Positions(["1A", ""], [None, None], [105, None])
    assert "Columns left out: CloneID, ChromPosTag_Wheat, RepAvg." in found.assumed


@pytest.mark.parametrize(
    ("fields", "record", "calls", "said"),
    [
        ("GT:DP", "0/0:0 0/0:7 1/1:10", [MISSING, 0, 240], "count as missing"),
        ("GT:AD", "0/0:0,0 0/0:7,0 1/1", [MISSING, 0, 240], "count as missing"),
        ("GT:DP", "0/0:0 0/1:0 1/1:10", [0, 120, 240], "imputed"),
        ("GT:DP:DS", "0/0:0:0.1 0/0:7:0 1/1:10:2", [0, 0, 240], "imputed"),
    ],
)
def test_calls_without_reads(read, fields, record, calls, said):
    found = read(vcf(fields, record))
    assert found.calls[:, 0].tolist() == calls
    assert said in found.assumed[0]


def test_markers_that_fail_the_file_s_filter_are_left_out(read):
    found = read(vcf("GT", "0/0 0/1 1/1", "1/1 1/1 1/1", "0/1 0/0 ./.", filters=["PASS", "LowQual", "."]))
    assert (found.markers, found.positions.base_pairs) == (["1_1", "1_3"], [1, 3])
    assert found.calls.T.tolist() == [[0, 120, 240], [120, 0, MISSING]]
    assert "LowQual (1): 1_2" in found.assumed[0]


def test_long_reports_are_named_for_their_makers(read, tmp_path):
    assert read_file(files.kasp_report(files.random_panel(), tmp_path)).format == "KASP report"
    final = "SNP Name\tSample ID\tAllele1 - Top\tAllele2 - Top\ns1\ta\tA\tG\ns1\tb\tA\tA\n"
    assert read(ILLUMINA + final).format == "Illumina final report"


def test_illumina_s_matrix_with_scores(read):
    rows = (f"q{n}\tAA|0.91\tAG|0.7{n}\t--|NaN\tAA|0.5\tGG|1\n" for n in range(9))
    found = read(ILLUMINA + "\ta\tb\tc\td\te\n" + "".join(rows))
    assert (found.lines, found.calls[:, 0].tolist()) == (list("abcde"), [0, 120, MISSING, 0, 240])


def test_plink_s_traw(read):
    found = read("CHR\tSNP\t(C)M\tPOS\tCOUNTED\tALT\t0_W_1\tW_2_W_2\tF_W3\n1A\tm1\t0.5\t80\tT\tC\t2\tNA\t1\n")
    assert (found.lines, found.calls[:, 0].tolist()) == (["W_1", "W_2", "W3"], [240, MISSING, 120])
    assert (found.counted, found.other, found.positions) == (["T"], ["C"], Positions(["1A"], [0.5], [80]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bcf_is_refused_with_its_remedy(read, pack):
    with pytest.raises(UserError, match="bcftools view"):
        read(pack(b"BCF\x02\x02\x15\0\0\0##fileformat=VCFv4.2\0"))


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    "writer",
    [
        files.numeric,
        files.numeric_markers_in_rows,
        files.vcf,
        files.hapmap,
        files.flapjack,
        files.dart_one_row,
        files.kasp_report,
    ],
)
def test_a_row_of_text_is_listed_and_is_no_sample_or_marker(tmp_path, writer, padded):
    path = writer(files.random_panel(20), tmp_path)
    clean, rows = read_file(path), path.read_text().splitlines()
    mark = next(each for each in "\t;," if each in rows[-1])
    rows.insert(-4, "Second plate" + mark * rows[-1].count(mark) * padded)
    path.write_text("\n".join(rows))
    found = read_file(path)
    assert (found.lines, found.markers, found.calls.tolist()) == (
        clean.lines,
        clean.markers,
        clean.calls.tolist(),
    )
    assert f'{len(rows) - 4} ("Second plate")' in str(found.assumed)


def test_an_empty_column_is_a_failed_sample_only_if_named_like_one(read):
    found = read("marker,Plate one,W1,W2,W3,Notes\n" + "".join(f"snp{n},,0,,2,\n" for n in range(9)))
    assert found.lines == ["W1", "W2", "W3"]
    assert "Columns left out: Plate one, Notes." in found.assumed


@pytest.mark.parametrize("writer", [files.hapmap, files.dart_one_row])
def test_a_column_of_remarks_after_the_calls_is_listed(tmp_path, writer):
    path = writer(files.random_panel(), tmp_path)
    clean, rows = read_file(path), path.read_text().splitlines()
    mark = "\t" if "\t" in rows[-1] else ","
    added = [*["Remarks"] * (len(rows) - 30), "run again", *[""] * 29]
    path.write_text("\n".join(row + mark + cell for row, cell in zip(rows, added, strict=True)))
    found = read_file(path)
    assert (found.lines, found.calls.tolist()) == (clean.lines, clean.calls.tolist())
    assert "Remarks." in str(found.assumed)
