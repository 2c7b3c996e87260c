import pytest

from workflows.crossing.named_positions import named_positions


@pytest.mark.parametrize("form", ["S{}_{}", "Gm0{}_{}_G_T", "chr{}A:{}", "{}_{}", "ST4.03ch0{}_{}"])
def test_names_place_markers_along_chromosomes(form):
    places = [(chromosome, 400_000 * at + 17) for chromosome in (1, 2) for at in range(6)]
    found = named_positions([*(form.format(*each) for each in places), "Rht1"])
    assert found.base_pairs[:-1].tolist() == [position for _, position in places]
    assert [found.chromosomes.index(each) for each in found.chromosomes] == [0] * 6 + [6] * 6 + [12]
    assert found.chromosomes[-1] == ""


@pytest.mark.parametrize("form", ["1{}_1{}089", "assay_c{}_{}77", "AX-{}{}4567890", "contig{}{}_9000000"])
def test_serial_numbers_are_no_positions(form):
    assert named_positions([form.format(batch, at) for batch in (1, 2) for at in range(9)]) is None
