from tests.workflows.importing.reading import marker_file
from workflows.catalogue import quality
from workflows.importing import inventory, removal

VCF = (
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"
    "chr01\t500\tAX-1\tA\tG\t.\t.\t.\tGT\t0/0\t1/1\n"
    "chr01\t900\tAX-2\tA\tG\t.\t.\t.\tGT\t0/0\t1/1\n"
    "chr02\t700\tAX-3\tA\tG\t.\t.\t.\tGT\t0/0\t1/1\n"
)


def positions(workspace):
    return [row[-3:] for row in quality.marker_table(workspace)[1]]


def test_a_map_adds_to_a_file_s_positions_until_it_is_removed(empty, upload):
    upload("map.csv", "marker,chromosome,cM\nAX.1,1,0\nAX-3,3,12.5\nAX-9,3,20\n")
    upload("calls.vcf", VCF)
    assert positions(empty) == [("1", 0, 500), ("1", None, 900), ("3", 12.5, None)]
    report = upload("better.csv", "marker,chromosome,cM\nAX-3,3,14\n")
    assert (report.kind, report.changed) == ("map", ["The position of 1 marker."])
    assert not upload("again.csv", "marker;chromosome;cM\nAX-3;3;14,0\n").stored
    for each in inventory.list_imports(empty):
        if each.kind == "map":
            removal.remove_import(empty, each.id, confirmed=True)
    assert positions(empty) == [("chr01", None, 500), ("chr01", None, 900), ("chr02", None, 700)]


def test_a_map_of_other_markers_says_so(upload):
    upload("calls.csv", marker_file("A", "B"))
    assert "None of its markers" in upload("map.csv", "marker,chromosome,cM\nq1,1,0\nq2,1,4\n").warnings[0]
