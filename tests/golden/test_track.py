"""What `track`, `steady`, the sums of colours and the effects promise."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from skingate import InputError, detect_video, load_model, read_rgb
from skingate.golden import Run
from skingate.golden.stages.overlay import BOX_COLOURS


def run(stages):
    return Run(load_model(rule="r >= 128", stages=stages.split()))


def scene(*squares):
    """Each square is its x, y and side."""
    frame = np.zeros((200, 400, 3), np.uint8)
    for x, y, side in squares:
        frame[y : y + side, x : x + side] = 200
    return frame


def followed(*scenes):
    """For each frame, the regions' ids and ages by their x0."""
    step = run("regions track").step
    return [{r.x0: (r.id, r.age) for r in step(scene(*each))["regions"]} for each in scenes]


@pytest.mark.parametrize(("gap", "after"), [(0, (0, 2)), (3, (0, 2)), (4, (1, 0))])
def test_an_id_survives_motion_and_a_gap_of_three_frames(gap, after):
    x = 10 * (2 + gap)
    assert followed([(0, 0, 30)], [(10, 0, 30)], *[[]] * gap, [(x, 0, 30)])[-1] == {x: after}


def test_it_survives_a_larger_neighbour_that_comes_and_goes():
    small, large = (100, 50, 20), (122, 40, 60)
    assert followed([small], [small, large], [small])[1:] == [
        {100: (0, 1), 122: (1, 0)},
        {100: (0, 2)},
    ]


def test_a_far_region_is_new():
    assert followed([(0, 0, 30)], [(300, 0, 30)])[-1] == {300: (1, 0)}


def test_a_merger_takes_the_nearer_id_and_a_short_one_loses_neither():
    face, apart = (100, 50, 60), (170, 70, 20)
    _, merged, split = followed([face, apart], [face, (155, 70, 20)], [face, apart])
    assert (merged, split) == ({100: (0, 1)}, {100: (0, 2), 170: (1, 1)})


@given(seed=st.integers(0, 1000), share=st.floats(0.001, 0.3))
def test_the_16_largest_get_ids_of_their_own(showing, seed, share):
    tracked, plain = run("regions track"), run("regions")
    for frame in showing(np.random.default_rng(seed).random((6, 20, 30)) < share):
        found, areas = (
            tracked.step(frame)["regions"],
            [r.area for r in plain.step(frame)["regions"]],
        )
        assert [each.area for each in found] == sorted(areas, reverse=True)[:16]
        assert len({each.id for each in found}) == len(found)


def test_the_overlay_colours_boxes_by_id():
    planes = run("regions track overlay").still(scene((0, 0, 30), (100, 0, 20)))
    assert [tuple(planes[name][0, x] for name in "rgb") for x in (5, 105)] == list(BOX_COLOURS[:2])


def test_the_sums_of_colours_equal_scipy(hard_masks, showing):
    for frame in showing(hard_masks(31, 23)):
        labels, count = ndimage.label(frame[..., 0] >= 128, np.ones((3, 3)))
        sums = [tuple(frame[labels == each + 1].sum(0).tolist()) for each in range(count)]
        assert sorted(r[7:] for r in run("regions:rgb").step(frame)["regions"]) == sorted(sums)


def test_both_shapes_keep_what_either_does(hard_masks, showing):
    frame = showing([np.random.default_rng(0).random((60, 60)) < 0.3])[0]
    face, hand, both = (
        set(run(f"regions:3:{each}").step(frame)["regions"])
        for each in ("face", "hand", "hand:face")
    )
    assert both == face | hand and face - hand and hand - face


@pytest.mark.parametrize("model", ["box", "ellipse", "bayes"])
def test_steady_cuts_toggling_to_a_quarter(root, model):
    photo, rng = read_rgb(root / "samples/hopper.jpg")[50:350, 100:400], np.random.default_rng(0)
    frames = (photo + rng.normal(0, 3, (8, *photo.shape))).round().clip(0, 255).astype(np.uint8)
    plain, steady = (
        np.stack(
            [each.mask for each in detect_video(frames, load_model(model, stages=s), order="rgb")]
        )
        for s in ([], ["steady"])
    )
    assert np.diff(steady, axis=0).sum() <= np.diff(plain, axis=0).sum() / 4
    assert (steady == plain).mean() > 0.9


def test_the_effects_change_only_skin(showing):
    mask = np.random.default_rng(0).random((24, 32)) < 0.5
    (frame,) = showing([mask])
    small = cv2.resize(frame, (8, 6), interpolation=cv2.INTER_NEAREST)
    for stage, changed in {
        "blackout": 0,
        "tint": frame // 2 + (128, 0, 128),
        "pixelate:4": cv2.resize(small, (32, 24), interpolation=cv2.INTER_NEAREST),
    }.items():
        planes = run(stage).step(frame)
        expected = np.where(mask[..., None], changed, frame)
        assert np.array_equal(np.dstack([planes[name] for name in "rgb"]), expected)


@pytest.mark.parametrize(
    ("stages", "reason"),
    [
        ("track", "needs the stage regions"),
        ("bbox track", "needs the stage regions"),
        ("regions track track", "one track"),
        ("regions:face regions:hand", "regions:face:hand"),
        ("blackout dilate", "must come before"),
        ("pixelate:1", "from 2 to 256"),
    ],
)
def test_bad_stages_are_refused(stages, reason):
    with pytest.raises(InputError, match=reason):
        run(stages)


def test_a_stills_overlay_has_the_boxes_of_its_balanced_picture(root):
    photo = read_rgb(root / "samples/astronaut.jpg")[::2, ::2]
    pipeline = load_model(stages=["gray-world", "regions:500", "overlay"])
    *_, settled = detect_video([photo] * 4, pipeline, order="rgb")
    drawn = pipeline.predict(photo, "picture")
    assert np.array_equal(np.dstack([drawn[name] for name in "rgb"]), settled.picture)
