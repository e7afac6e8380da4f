import itertools
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate import InputError
from skingate.support.batch import find_pictures, name_outputs
from skingate.support.parallel import core_count, parallel_map, stop_if_unwanted


def stems(*names, out="out"):
    items = name_outputs([Path(name) for name in names], Path(out), [".mask.png"])
    return [item.stem for item in items]


def test_folders_give_their_visible_pictures_once_and_in_order(photo):
    for name in ["in/b.PNG", "in/a.jpg", "in/deep/c.bmp", "in/._a.jpg", "in/.cache/d.png"]:
        photo(name)
    Path("in/notes.txt").write_text("not a picture")
    Path("in/loop").symlink_to(".")
    skipped = []
    found = find_pictures([Path("in"), Path("in/deep/../a.jpg")], pytest.fail, skipped.append)
    assert skipped == [Path("in/notes.txt"), Path("in/loop")]
    assert found == [Path("in/a.jpg"), Path("in/b.PNG"), Path("in/deep/c.bmp")]


def test_a_folder_without_pictures_is_refused(here):
    errors = []
    assert find_pictures([here], errors.append, pytest.fail) == []
    assert "no pictures" in str(*errors)


def test_equal_stems_are_numbered_around_the_names_in_use():
    assert stems("a.jpg", "a.png", "x/A.jpg", "a-2.jpg") == ["a", "a-3", "A-4", "a-2"]


def test_accents_collide_however_they_are_spelt():
    assert stems("\u00e9.jpg", "e\u0301.png") == ["\u00e9", "e\u0301-2"]


def test_an_input_is_safe_behind_links(here):
    Path("real").mkdir()
    Path("alias").symlink_to("real")
    Path("link.png").symlink_to("real/b.mask.png")
    assert stems("a.jpg", "real/a.mask.png", "b.jpg", "link.png", out="alias")[::2] == [
        "a-2",
        "b-2",
    ]


def test_a_shared_file_never_replaces_an_input():
    with pytest.raises(InputError, match="would be overwritten"):
        name_outputs([Path("report.html")], Path(), [".png"], ["report.html"])


def test_the_longest_name_leaves_room_for_an_ending():
    (stem,) = stems("é" * 125 + ".png")
    assert len(os.fsencode(f"{stem}-999.mask.png")) <= 255


@settings(derandomize=True, deadline=None)
@given(st.sets(st.from_regex(r"(x/)?[aA](-[23])?(\.hw|\.sw)?\.(png|PNG|jpg)", fullmatch=True)))
def test_no_output_lands_on_another_or_on_an_input(names):
    endings = [".hw.png", ".sw.png"]
    items = name_outputs(sorted(map(Path, names)), Path(), endings)
    outputs = [str(item.output(ending)).lower() for item in items for ending in endings]
    assert len(set(outputs)) == 2 * len(names)
    assert set(outputs).isdisjoint(name.lower() for name in names)


def test_parallel_map_keeps_order_and_draws_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(parallel_map(str, source), 3)) == ["0", "1", "2"]
    assert next(source) <= 3 + core_count()


def test_work_in_hand_stops_when_the_map_fails():
    def work(item):
        while item:
            stop_if_unwanted()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(parallel_map(work, [0, 1], threads=2))
    stop_if_unwanted()  # does nothing outside a map
