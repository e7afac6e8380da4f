import numpy as np
import pytest
from scipy import ndimage

from skingate.golden import Pipeline, Rule, Run
from skingate.golden.stages import parse_stage
from skingate.golden.stages.region import Region
from skingate.support.errors import InputError


def found(stage, mask):
    return parse_stage(stage).apply({"skin": mask.astype(np.uint8)}, {})["regions"]


def measured(where):
    ys, xs = np.nonzero(where)
    return Region(xs.min(), ys.min(), xs.max(), ys.max(), len(xs), xs.sum(), ys.sum())


def pipeline(*stages):
    return Pipeline(Rule("r >= 128"), stages=tuple(map(parse_stage, stages)))


def test_regions_and_the_box_equal_scipy(hard_masks):
    for mask in hard_masks(61, 47):
        labels, count = ndimage.label(mask, np.ones((3, 3)))
        regions = [measured(labels == each + 1) for each in range(count)]
        assert sorted(found("regions", mask)) == sorted(regions)
        assert set(found("regions:5", mask)) == {each for each in regions if each.area >= 5}
        assert found("bbox", mask) == ([measured(mask)] if count else [])


def test_the_centroid():
    assert found("regions", np.eye(4)[:, 1:])[0].centroid == (1, 2)


def test_shapes_choose_faces_and_hands():
    mask = np.zeros((60, 300), bool)
    y, x = np.ogrid[:60, :300]
    mask |= ((x - 25) / 18) ** 2 + ((y - 30) / 25) ** 2 < 1  # an oval
    mask[10:40, 60:75] = mask[10:40:6, 60:120] = mask[11:40:6, 60:120] = True  # fingers, sideways
    mask[10:50, 130:160] = True  # a door
    mask[10:14, 170:290] = True  # a rail
    assert [each.x0 for each in found("regions:face", mask)] == [8]
    assert 60 in (hands := {each.x0 for each in found("regions:hand", mask)})
    assert hands <= {8, 60}
    assert found("regions:5000:face", mask) == []


@pytest.mark.parametrize("text", ["bbox", "regions", "regions:9", "regions:face", "regions:7:hand"])
def test_a_stage_reads_back_from_its_name(text):
    assert parse_stage(str(parse_stage(text))) == parse_stage(text)


@pytest.mark.parametrize(
    ("stages", "reason"),
    [
        (["regions:0"], "1 or more"),
        (["regions:foot"], "unknown shape"),
        (["regions:face:9"], "MIN_AREA"),
        (["regions:"], "MIN_AREA"),
        (["bbox:3"], "write the stage as bbox"),
        (["overlay"], "needs bbox, regions or heads"),
        (["bbox", "regions"], "one of bbox, regions and heads"),
    ],
)
def test_bad_stages_are_refused(stages, reason):
    with pytest.raises(InputError, match=reason):
        pipeline(*stages)


def test_the_overlay_tints_skin_and_draws_the_16_largest_of_the_frame_before():
    frame = np.zeros((24, 80, 3), np.uint8)
    for at in range(20):
        frame[: 3 + at, 4 * at : 4 * at + 3] = 200, 100, 50
    run = Run(pipeline("regions", "overlay"))
    first, second = (
        np.stack([planes[name] for name in "rgb"], -1) for planes in map(run.step, [frame, frame])
    )
    expected = np.where(frame[..., :1], (228, 50, 153), 0)
    assert np.array_equal(first, expected)
    for at in range(4, 20):
        expected[: 3 + at, 4 * at : 4 * at + 3] = 0, 255, 0
        expected[1 : 2 + at, 4 * at + 1] = 228, 50, 153
    assert np.array_equal(second, expected)
