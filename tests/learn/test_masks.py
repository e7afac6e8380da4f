import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from skingate import InputError, open_dataset

Y, X = np.mgrid[:64, :96]
SKIN = np.hypot(Y - 26, X - 30) < 17
DOUBT = (abs(Y - 40) < 12) & (abs(X - 72) < 10)
PHOTO = np.dstack([150 + X, 90 + Y, 60 + X // 2]).astype(np.uint8)
INTERIOR = abs(np.hypot(Y - 26, X - 30) - 17) > 1.5


def paint(skin, ground=0, doubt=None, dtype=np.uint8):
    pixels = np.full(SKIN.shape + np.shape(skin), ground, dtype)
    pixels[SKIN] = skin
    if doubt is not None:
        pixels[DOUBT] = doubt
    return pixels


def palette(indices, *colours):
    image = Image.fromarray(indices)
    image.putpalette(np.ravel(colours).tolist())
    return image


def blurred(pixels):
    return cv2.GaussianBlur(pixels, (0, 0), 1)


def recoded(pixels, quality):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], -1)


@pytest.fixture
def read(tmp_path):
    def load(mask, ending="png", photo=PHOTO, exif=b"", **options):
        Image.fromarray(photo).save(tmp_path / "a.png", exif=exif)
        path = tmp_path / f"a_mask.{ending}"
        if isinstance(mask, np.ndarray) and mask.dtype == np.uint16:
            cv2.imwrite(str(path), mask)
        else:
            (Image.fromarray(mask) if isinstance(mask, np.ndarray) else mask).save(path)
        return open_dataset(tmp_path, **options)[0].load()

    return load


BLACK_IS_SKIN = {"black_is_skin": True}
EXACT = {
    "1 bit": (SKIN, {}),
    "0/255": (paint(255), {}),
    "0/1": (paint(1), {}),
    "studio range": (paint(235, 16), {"skin_label": 235}),
    "0/1 in 16 bits": (paint(1, dtype=np.uint16), {}),
    "0/65535": (paint(65535, dtype=np.uint16), {}),
    "0/1 in 16-bit colour": (paint((1, 1, 1), dtype=np.uint16), {}),
    "RGBA": (paint((255, 255, 255, 255), (0, 0, 0, 255)), {}),
    "unused alpha": (paint((255, 255, 255, 0)), {}),
    "white on clear": (paint((255, 255, 255, 255), (255, 255, 255, 0)), {}),
    "alpha only": (paint((0, 0, 0, 255)), {}),
    "black on clear white": (paint((0, 0, 0, 255), (255, 255, 255, 0)), {}),
    "half-clear red": (paint((255, 0, 0, 100)), {}),
    "grey and alpha": (paint((255, 255)), {}),
    "dark blue on black": (paint((0, 0, 100)), {}),
    "class palette": (palette(paint(1), (0, 0, 0), (128, 0, 0)), {}),
    "white first in the palette": (palette(paint(0, 1), (255,) * 3, (0,) * 3), {}),
    "cut out on black": (PHOTO * SKIN[..., None], {"cut_out": "black"}),
    "cut out on white": (np.where(SKIN[..., None], PHOTO, 255), {"cut_out": "white"}),
    "cut out on clear": (np.dstack([PHOTO, paint(255)]), {"cut_out": "black"}),
    "inverted 1 bit": (~SKIN, BLACK_IS_SKIN),
    "inverted 0/255": (paint(0, 255), BLACK_IS_SKIN),
    "inverted 0/1": (paint(0, 1), BLACK_IS_SKIN),
    "red on white": (paint((255, 0, 0), 255), BLACK_IS_SKIN),
    "black on clear": (paint((0, 0, 0, 255), (255, 255, 255, 0)), BLACK_IS_SKIN),
    "one class of several": (paint(2, 1, 7), {"skin_label": 2}),
}


@pytest.mark.parametrize("form", EXACT)
def test_exact_masks(read, form):
    mask, options = EXACT[form]
    labelled = read(mask, **options)
    assert labelled.skin.dtype == bool and labelled.counted is None
    assert np.array_equal(labelled.skin, SKIN)
    assert np.array_equal(labelled.rgb, PHOTO)


SOFT = {
    "anti-aliased": (blurred(paint(255)), "png", {}),
    "anti-aliased 16 bits": (blurred(paint(65535, dtype=np.uint16)), "png", {}),
    "anti-aliased float": (blurred(paint(1, dtype=np.float32)), "tif", {}),
    "anti-aliased alpha": (blurred(paint((0, 0, 0, 255))), "png", {}),
    "halved": (Image.fromarray(paint(255).repeat(2, 1)[:, 1:]).reduce((2, 1)), "png", {}),
    "box blur": (cv2.blur(paint(255), (3, 3)), "png", {}),
    "JPEG": (paint(255), "jpg", {}),
    "red JPEG": (paint((255, 0, 0)), "jpg", {}),
    "inverted JPEG": (paint(0, 255), "jpg", BLACK_IS_SKIN),
    "cut-out JPEG": (PHOTO * SKIN[..., None], "jpg", {"cut_out": "black"}),
    "a former JPEG": (recoded(paint(255), 100), "png", {}),
    "a former coarse JPEG": (recoded(paint(255), 75), "png", {}),
    "lossy WebP": (paint(255), "webp", {}),
}


@pytest.mark.parametrize("form", SOFT)
def test_soft_masks_differ_only_on_the_edge(read, form):
    mask, ending, options = SOFT[form]
    assert np.array_equal(read(mask, ending, **options).skin[INTERIOR], SKIN[INTERIOR])


THIRD = {
    "grey": (paint(255, 0, 128), "png", 128),
    "255 among 0/1": (paint(1, 0, 255), "png", 255),
    "2 among 0/1": (paint(1, 0, 2), "png", 2),
    "colour": (paint((255, 0, 0), 0, (0, 0, 255)), "png", (0, 0, 255)),
    "class": (palette(paint(1, 0, 2), (0, 0, 0), (128, 0, 0), (224, 224, 192)), "png", 2),
    "anti-aliased": (np.where(DOUBT, 128, blurred(paint(255))), "png", 128),
    "JPEG": (paint(255, 0, 128), "jpg", 128),
    "coloured JPEG": (paint((255, 0, 0), 0, (0, 0, 255)), "jpg", (0, 0, 255)),
}


@pytest.mark.parametrize("form", THIRD)
def test_a_third_value_is_refused_until_it_is_declared(read, form):
    mask, ending, value = THIRD[form]
    with pytest.raises(InputError, match=r"a_mask\..*--ignore"):
        read(mask, ending)
    labelled = read(mask, ending, ignore=value)
    square = np.ones((5, 5), np.uint8)
    sure = INTERIOR & (cv2.morphologyEx(DOUBT.view(np.uint8), cv2.MORPH_GRADIENT, square) == 0)
    assert np.array_equal(labelled.skin[sure], SKIN[sure])
    assert np.array_equal(labelled.counted[sure], ~DOUBT[sure])


def test_a_narrow_band_in_a_jpeg_is_a_third_value(read):
    mask = paint(255)
    mask[~SKIN & (np.hypot(Y - 26, X - 30) < 23)] = 128
    with pytest.raises(InputError, match="--ignore"):
        read(mask, "jpg")


def test_a_thin_band_is_a_third_value(read):
    mask = paint(255)
    mask[60] = 128
    with pytest.raises(InputError, match="0 / 128 / 255"):
        read(mask)


@pytest.mark.parametrize(
    ("value", "options", "expected"),
    [
        (0, {}, False),
        (1, {}, True),
        (255, {}, True),
        (0, BLACK_IS_SKIN, True),
        (1, BLACK_IS_SKIN, False),
    ],
)
def test_a_mask_of_one_value(read, value, options, expected):
    assert (read(paint(value, value), **options).skin == expected).all()


def test_a_photo_on_black_does_not_make_its_mask_a_cut_out(read):
    mask = blurred(paint((255, 255, 255)))
    mask[0, 0] = (3, 0, 0)
    skin = read(mask, photo=PHOTO * SKIN[..., None]).skin
    assert np.array_equal(skin[INTERIOR], SKIN[INTERIOR])


@pytest.mark.parametrize(
    ("mask", "ending", "advice"),
    [
        (paint(1) * 3, "jpg", "use PNG"),
        (paint((255, 0, 0), 255), "png", "--black-is-skin"),
        (paint((0, 0, 0, 255), 0, (0, 0, 0, 128)), "png", "half-clear"),
        (paint(235, 16), "png", "16 / 235.*--skin-label"),
        (np.uint8([*range(19), 255])[(X + 3 * Y) % 20], "png", "--skin-label"),
        (paint(16, 16), "png", "16.*--skin-label"),
        (PHOTO * SKIN[..., None], "png", "--cut-out"),
        (PHOTO * SKIN[..., None], "jpg", "--cut-out"),
        (np.where(SKIN[..., None], PHOTO, 255), "png", "--cut-out"),
        (np.dstack([PHOTO, paint(255)]), "png", "--cut-out"),
        (paint(1, 2), "png", "--skin-label"),
        (SKIN.T, "png", "the mask is 64x96, but .*a.png is 96x64"),
    ],
)
def test_unclear_masks_are_refused(read, mask, ending, advice):
    with pytest.raises(InputError, match=f"a_mask.{ending}: .*{advice}"):
        read(mask, ending)


def tagged(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


# What a camera stores, for a viewer to turn by each EXIF orientation.
STORED = {
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


@pytest.mark.parametrize("masks_on", ["shown", "stored"])
@pytest.mark.parametrize("width", [64, 96])
@pytest.mark.parametrize("tag", STORED)
def test_a_turned_photo(read, tag, width, masks_on):
    photo, skin = PHOTO[:, :width], SKIN[:, :width]
    mask = STORED[tag](skin) if masks_on == "stored" else skin
    options = {"photo": STORED[tag](photo), "exif": tagged(tag)}
    if tag <= 4 or width == 64:
        with pytest.raises(InputError, match=r"a\.png is turned.*--masks-on"):
            read(mask, **options)
        options["masks_on"] = masks_on
    labelled = read(mask, **options)
    assert np.array_equal(labelled.rgb, photo) and np.array_equal(labelled.skin, skin)


@pytest.mark.parametrize("ending", ["jpg", "tif", "webp", "avif"])
@pytest.mark.parametrize("tag", [3, 6])
def test_a_mask_turns_with_a_photo_of_any_format(tmp_path, ending, tag):
    Image.fromarray(STORED[tag](PHOTO)).save(tmp_path / f"a.{ending}", exif=tagged(tag))
    Image.fromarray(STORED[tag](SKIN)).save(tmp_path / "a_mask.png")
    labelled = open_dataset(tmp_path, masks_on="stored")[0].load()
    assert np.array_equal(labelled.skin, SKIN)
    assert np.abs(labelled.rgb - PHOTO.astype(int)).mean() < 4


@pytest.mark.parametrize("masks_on", [None, "stored"])
def test_a_mask_with_its_own_tag_is_turned_once(tmp_path, masks_on):
    Image.fromarray(STORED[3](PHOTO)).save(tmp_path / "a.png", exif=tagged(3))
    Image.fromarray(STORED[3](SKIN)).save(tmp_path / "a_mask.png", exif=tagged(3))
    assert np.array_equal(open_dataset(tmp_path, masks_on=masks_on)[0].load().skin, SKIN)


@pytest.fixture
def read_in_set(tmp_path, read):
    def load(mask, other, ending="png", **options):
        Image.fromarray(PHOTO).save(tmp_path / "b.png")
        Image.fromarray(other).save(tmp_path / f"b_mask.{ending}")
        return read(mask, ending, **options)

    return load


CLEAR_WHITE, CLEAR_BLACK, BLACK = (255, 255, 255, 0), (0, 0, 0, 0), (0, 0, 0, 255)
ON_WHITE = np.where(SKIN[..., None], PHOTO, 255)
IN_A_SET = {
    "clear white": (CLEAR_WHITE, paint((255, 0, 0, 255), CLEAR_WHITE), "png", {}, False),
    "another clear": (CLEAR_WHITE, paint((255, 0, 0, 255)), "png", {}, False),
    "clear black": (CLEAR_BLACK, paint(BLACK), "png", BLACK_IS_SKIN, False),
    "clear, labelled": (CLEAR_WHITE, paint((255,) * 4), "png", {"skin_label": 255}, False),
    "alpha only": (BLACK, paint(BLACK), "png", {}, True),
    "studio ground": (16, paint(235, 16), "png", {"skin_label": 235}, False),
    "studio paint": (235, paint(235, 16), "png", {"skin_label": 235}, True),
    "inverted studio paint": (16, paint(16, 235), "png", BLACK_IS_SKIN, True),
    "cut out on white": ((255, 255, 255), ON_WHITE, "png", {"cut_out": "white"}, False),
    "cut out on white JPEG": (255, ON_WHITE, "jpg", {"cut_out": "white"}, False),
    "0/255": (255, paint(255), "png", {}, True),
    "0/255 JPEG": (255, paint(255), "jpg", {}, True),
}


@pytest.mark.parametrize("form", IN_A_SET)
def test_the_set_settles_a_mask_of_one_value(read_in_set, form):
    value, other, ending, options, expected = IN_A_SET[form]
    assert (read_in_set(paint(value, value), other, ending, **options).skin == expected).all()


@pytest.mark.parametrize("value", [16, 235])
def test_one_value_beside_an_ignored_one(read_in_set, value):
    labelled = read_in_set(paint(value, value, 128), paint(235, 16), skin_label=235, ignore=128)
    assert np.array_equal(labelled.skin, ~DOUBT & (value == 235))


@pytest.mark.parametrize(
    ("mask", "other", "ending", "held"),
    [
        (paint(1), paint(2), "png", "0 / 1 / 2"),
        (paint(128), paint(255), "png", "0 / 128 / 255"),
        (paint(128), paint(255), "jpg", "0 / 12[789] / 255"),
        (paint(255, 255), paint(1), "png", "0 / 1 / 255"),
        (paint((255, 0, 0, 255)), paint((0, 0, 255, 255)), "png", "0,0,255 / 255,0,0"),
    ],
)
def test_masks_with_a_paint_each_are_refused(read_in_set, mask, other, ending, held):
    with pytest.raises(InputError, match=f"the masks hold {held}, .*--skin-label"):
        read_in_set(mask, other, ending)


def test_a_mask_of_only_ignored_paint_has_no_skin(read_in_set):
    labelled = read_in_set(paint(128), paint(255), ignore=128)
    assert not labelled.skin.any() and np.array_equal(labelled.counted, ~SKIN)


def test_a_mask_may_lack_the_skin_label(read_in_set):
    assert not read_in_set(paint(2), paint(1), skin_label=[1, 9]).skin.any()


@pytest.mark.parametrize("mask", [paint(255), blurred(paint(255))], ids=["sharp", "blurred"])
def test_a_skin_label_that_no_mask_holds_is_refused(read, mask):
    with pytest.raises(InputError, match="the masks hold 0 / 255; check --skin-label"):
        read(mask, skin_label=1)


@pytest.mark.parametrize("options", [{}, BLACK_IS_SKIN])
@pytest.mark.parametrize("under", [PHOTO, PHOTO * 0, PHOTO | 255], ids=["photo", "black", "white"])
def test_a_clear_mask_has_no_skin(read, under, options):
    assert not read(np.dstack([under, paint(0)]), **options).skin.any()


@pytest.mark.parametrize("options", [{"skin_label": 1}, {"ignore": 20}, {"ignore": (0, 0, 20)}])
def test_a_label_in_the_noise_of_black_is_refused(read, options):
    with pytest.raises(InputError, match=r"a_mask.*compression hides the gap"):
        read(paint(255), "jpg", **options)


def test_a_label_may_be_the_ground_of_a_jpeg(read):
    skin = read(paint(255), "jpg", skin_label=0).skin
    assert np.array_equal(skin[INTERIOR], ~SKIN[INTERIOR])


def test_a_palette_is_indexed_even_where_its_colours_in_use_are_grey(read):
    mask = palette(paint(2), (0, 0, 0), (128, 0, 0), (128, 128, 128))
    assert np.array_equal(read(mask, skin_label=2).skin, SKIN)


def test_a_tuple_is_a_colour_and_a_list_is_several_labels(read):
    mask = paint((1, 2, 3), 0, (2, 2, 2))
    assert np.array_equal(read(mask, skin_label=(1, 2, 3)).skin, SKIN)
    assert np.array_equal(read(mask, skin_label=[1, 2, 3]).skin, DOUBT)
    assert np.array_equal(read(mask, skin_label=[(1, 2, 3), 2]).skin, SKIN | DOUBT)


@settings(
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    deadline=None,
    derandomize=True,
)
@given(st.lists(st.integers(0, 254), min_size=3, max_size=24, unique=True), st.integers(1, 3))
def test_class_ids_are_refused_until_they_are_named(read, ids, count):
    classes = np.uint8(ids)[X // 4 % len(ids)]
    classes[48:] = 255
    with pytest.raises(InputError, match="--skin-label"):
        read(classes)
    labelled = read(classes, skin_label=ids[:count], ignore=[255, *ids[count : count + 1]])
    assert np.array_equal(labelled.skin, np.isin(classes, ids[:count]))
    assert np.array_equal(labelled.counted, (Y < 48) & ~np.isin(classes, ids[count : count + 1]))


@pytest.mark.parametrize(("kind", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("inverted", [False, True])
def test_a_soft_mask_gives_chances(tmp_path, kind, white, inverted):
    chances = np.arange(256).reshape(16, 16)
    stored = np.rint((255 - chances if inverted else chances) * (65535 / 255)) / 65535 * white
    for folder, picture in ("images", PHOTO[:16, :16]), ("masks", (stored + 1e-9).astype(kind)):
        (tmp_path / folder).mkdir()
        Image.fromarray(picture).save(tmp_path / folder / "a.tif")
    labelled = open_dataset(tmp_path, soft_masks=True, black_is_skin=inverted)[0].load()
    assert np.array_equal(labelled.soft, chances) and np.array_equal(labelled.skin, chances >= 128)
