import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from skingate import InputError, InputWarning, read_rgb
from skingate.support.pictures import is_signed, write_png

FORMATS = ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "AVIF"]

pytestmark = pytest.mark.filterwarnings("ignore::skingate.InputWarning")


def encode(rgb, form, **options):
    encoded = io.BytesIO()
    Image.fromarray(rgb).save(encoded, form, **options)
    return encoded.getvalue()


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT")


@pytest.mark.parametrize("name", ["a.png", "a.BMP", "a.TiFf", "a.ppm", "ünï 写真.png"])
@pytest.mark.parametrize("size", [(1, 1), (1, 7), (20, 24)])
def test_lossless_formats_read_back(photo, rgb, name, size):
    pixels = rgb[: size[0], : size[1]]
    assert np.array_equal(read_rgb(photo(name, pixels)), pixels)


def test_a_large_picture_is_joined_from_its_strips(here):
    indices = np.random.default_rng(0).integers(0, 256, (701, 900), np.uint8)
    palette = np.random.default_rng(1).integers(0, 256, (256, 3), np.uint8)
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    image.save("a.png", transparency=7)
    palette[7] = 255
    assert np.array_equal(read_rgb("a.png"), palette[indices])


def test_content_decides_the_format(here, rgb):
    (here / "a.jpg").write_bytes(encode(rgb, "WEBP", lossless=True))
    assert np.array_equal(read_rgb("a.jpg"), rgb)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_keeps_its_colours(here, rgb, mode, progressive):
    image = Image.fromarray(rgb).convert(mode)
    image.save("a.jpg", quality=100, subsampling=0, progressive=progressive)
    assert np.abs(read_rgb("a.jpg").astype(int) - rgb).max() <= 4


@pytest.mark.parametrize("ending", ["png", "tif", "webp"])
@pytest.mark.parametrize(
    ("orientation", "upright"),
    [
        (1, lambda a: a),
        (2, np.fliplr),
        (3, lambda a: np.rot90(a, 2)),
        (4, np.flipud),
        (5, lambda a: a.swapaxes(0, 1)),
        (6, lambda a: np.rot90(a, -1)),
        (7, lambda a: np.rot90(a, 2).swapaxes(0, 1)),
        (8, np.rot90),
    ],
)
def test_exif_orientation(here, rgb, ending, orientation, upright):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(rgb).save(f"a.{ending}", exif=exif, lossless=True)
    assert np.array_equal(read_rgb(f"a.{ending}"), upright(rgb))


def test_a_rotated_jpeg_with_a_mistyped_tag_still_reads(here, rgb):
    entries = [(0x0112, 3, 1, struct.pack("<HH", 6, 0)), (0x011A, 2, 4, b"abc\0")]
    table = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + table + bytes(4)
    (here / "plain.jpg").write_bytes(encode(rgb, "JPEG"))
    (here / "turned.jpg").write_bytes(encode(rgb, "JPEG", exif=exif))
    assert np.array_equal(read_rgb("turned.jpg"), np.rot90(read_rgb("plain.jpg"), -1))


@pytest.mark.parametrize(("orientation", "upright"), [(2, np.fliplr), (8, np.rot90)])
def test_an_avif_is_turned_upright(here, rgb, orientation, upright):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    (here / "plain.avif").write_bytes(encode(rgb, "AVIF"))
    (here / "turned.avif").write_bytes(encode(rgb, "AVIF", exif=exif))
    assert np.array_equal(read_rgb("turned.avif"), upright(read_rgb("plain.avif")))


@pytest.mark.parametrize(
    ("form", "mode"),
    [*((form, "RGB") for form in FORMATS), ("JPEG", "CMYK"), ("TIFF", "YCbCr"), ("PNG", "RGBA")],
)
def test_the_pixels_are_opencvs(here, rgb, form, mode):
    Image.fromarray(rgb).convert(mode).save("a", form)
    assert np.array_equal(read_rgb("a"), cv2.imread("a", cv2.IMREAD_COLOR_RGB))


def test_rgb565_is_widened_with_zeros_as_in_opencv(here):
    header = struct.pack("<IiiHHIIiiII", 40, 2, 1, 1, 16, 3, 4, 0, 0, 0, 0)
    body = header + struct.pack("<3I2H", 0xF800, 0x07E0, 0x001F, 0xFFFF, 0x8410)
    (here / "a.bmp").write_bytes(b"BM" + struct.pack("<III", 14 + len(body), 0, 66) + body)
    assert read_rgb("a.bmp").tolist() == [[[248, 252, 248], [128, 128, 128]]]


@pytest.mark.parametrize("top", [63, 1023, 4095])
def test_a_ppm_is_scaled_by_its_own_maximum(here, top):
    (here / "a.ppm").write_text(f"P3 1 1 {top} {top} {top // 3} 0\n")
    assert read_rgb("a.ppm").tolist() == [[[255, 85, 0]]]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_needs_all_its_pixels_but_no_end_marker(here, rgb, progressive, capfd):
    whole = encode(rgb, "JPEG", progressive=progressive)
    for name, content in {"whole": whole, "open": whole[:-2], "cut": whole[:-12]}.items():
        (here / name).write_bytes(content)
    assert np.array_equal(read_rgb("open"), read_rgb("whole"))
    with pytest.raises(InputError, match="cut off"):
        read_rgb("cut")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_a_few_bits_in_sixteen_are_named(cli, rgb, name, bits):
    cv2.imwrite(name, rgb.astype(np.uint16) << bits - 8)
    ran = cli("detect", name, "--json")
    assert f"{name}: its samples fill only {bits} of their 16 bits" in ran.err
    assert ran.json["warnings"] == [ran.err.removeprefix("skingate: ").strip()]


@pytest.mark.parametrize(("samples", "cause"), [(1, "only 12 of their 16"), (3, "such as 12")])
def test_a_packed_twelve_bit_tiff_is_named(cli, here, samples, cause):
    pixels = b"\xff\xf8\x00" * samples
    tags = {256: 2, 257: 1, 258: 12, 259: 1, 262: min(samples, 2), 273: 8, 277: samples, 278: 1}
    entries = [struct.pack("<HHII", *(key, 3, 1, value)) for key, value in tags.items()]
    entries.append(struct.pack("<HHII", 279, 3, 1, len(pixels)))
    table = struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)
    (here / "a.tif").write_bytes(b"II*\0" + struct.pack("<I", 24) + pixels.ljust(16) + table)
    ran = cli("detect", "a.tif")
    assert (cause in ran.err, ran.err.count("\n")) == (True, 1)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_grey_photo_is_named(here, rgb, mode):
    Image.fromarray(rgb).convert("L").convert(mode).save("a.jpg")
    with pytest.warns(InputWarning, match=r"^a\.jpg: it is grey"):
        read_rgb("a.jpg")


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png", "a.webp"])
def test_further_pages_are_named(cli, frames, name):
    first, *others = map(Image.fromarray, frames[:3])
    first.save(name, save_all=True, append_images=others)
    ran = cli("detect", name)
    assert ran.err == f"skingate: {name}: only the first of its 3 pages or frames was read\n"


def test_ordinary_pictures_get_no_warning(cli, photo, rgb):
    image = Image.fromarray(rgb)
    image.save("phone.jpg", "MPO", save_all=True, append_images=[image])
    ran = cli("detect", "phone.jpg", photo("dark.png", rgb // 8), photo("black.png", rgb * 0))
    assert (ran.status, ran.err) == (0, "")


def test_unreadable_exif_is_passed_over(here, rgb):
    (here / "a.png").write_bytes(encode(rgb, "PNG", exif=b"no table in here"))
    assert np.array_equal(read_rgb("a.png"), rgb)


def test_alpha_lies_over_white(photo):
    rgba = np.array([[[200, 100, 0, 255], [200, 100, 0, 0], [200, 100, 0, 102]]], np.uint8)
    assert read_rgb(photo("a.png", rgba)).tolist() == [[[200, 100, 0], [255] * 3, [233, 193, 153]]]
    grey = np.array([[[10, 255], [10, 0]]], np.uint8)
    assert read_rgb(photo("b.png", grey)).tolist() == [[[10] * 3, [255] * 3]]


def test_palette_with_a_clear_entry(here):
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    image.putpalette([200, 150, 120, 1, 2, 3])
    image.save("a.png", transparency=1)
    assert read_rgb("a.png").tolist() == [[[200, 150, 120], [255] * 3]]


def test_one_bit_and_float_grey(photo):
    assert read_rgb(photo("a.png", np.array([[False, True]]))).tolist() == [[[0] * 3, [255] * 3]]
    levels = np.array([[-1, 0.2, 1, np.nan]], np.float32)
    assert read_rgb(photo("b.tif", levels))[0, :, 0].tolist() == [0, 51, 255, 0]


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("channels", [1, 3])
def test_sixteen_bits_are_scaled_and_not_clipped(here, name, channels):
    deep = np.random.default_rng(0).integers(0, 1 << 16, (5, 7, channels), np.uint16)
    cv2.imwrite(name, deep[..., ::-1])
    assert np.array_equal(read_rgb(name), cv2.imread(name, cv2.IMREAD_COLOR_RGB))
    assert np.abs(read_rgb(name) - deep / 257).max() < 1


def test_sixteen_bit_grey_with_a_clear_level(here):
    Image.fromarray(np.array([[1000, 1001]], np.uint16)).save("a.png", transparency=1000)
    assert read_rgb("a.png")[0, :, 0].tolist() == [255, 3]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"some text", "not a picture"), (None, "No such file")]
)
def test_a_bad_file_gets_its_name_and_cause(here, content, cause):
    if content is not None:
        (here / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=f"^bad.png: .*{cause}"):
        read_rgb("bad.png")


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_a_cut_off_file_is_refused(here, rgb, form, share):
    whole = encode(rgb, form)
    (here / "cut").write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match=r"^cut: .*cut off"):
        read_rgb("cut")


@pytest.mark.filterwarnings("ignore:::PIL")
@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(FORMATS), st.integers(0, 400), st.integers(1, 255))
@example(form="BMP", place=24, flip=16)  # OpenCV's own message has two lines
def test_damage_gives_a_picture_or_one_line(here, rgb, form, place, flip):
    content = bytearray(encode(rgb, form))
    content[place % len(content)] ^= flip
    (here / "damaged").write_bytes(content)
    try:
        pixels = read_rgb("damaged")
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("size", [(16_000, 16_001), (100_000, 100_000)])
def test_too_many_pixels_are_refused_from_the_header(here, size):
    (here / "huge.png").write_bytes(png_header(*size))
    with pytest.raises(InputError, match=r"^huge\.png: .*limit of 256 million"):
        read_rgb("huge.png")


def test_the_limit_itself_reaches_the_decoder(here):
    (here / "large.png").write_bytes(png_header(16_000, 16_000))
    with pytest.raises(InputError, match="cut off"):
        read_rgb("large.png")


def test_a_mask_is_written_as_grey_0_and_255_and_signed(here, photo):
    path = write_png(here / "new/mask.png", np.array([[True, False]]))
    assert cv2.imread(str(path), cv2.IMREAD_UNCHANGED).tolist() == [[255, 0]]
    assert is_signed(path)
    assert not any(map(is_signed, [photo("a.png"), photo("a.jpg"), here / "missing.png"]))
