"""The C header's functions, compiled, against the simulated circuit."""

import ctypes
import subprocess

import numpy as np
import pytest

from skingate import load_model
from skingate.golden.region_registers import BUSY, COUNT, NEW, REGIONS, STATUS
from skingate.hdl import Options, top_level
from skingate.hdl.stages.records import record_fields
from skingate.ip import Bundle
from skingate.sim import Bench, Compiled
from skingate.sim.registers import AxiLiteMaster
from skingate.sim.traffic import Traffic

SIZE = 24, 12
FIRMWARE = """
#include <stdint.h>
uint32_t (*load)(unsigned);
void (*store)(unsigned, uint32_t), (*transfer)(uint8_t *, unsigned);
#define EYE_LOAD(base, offset) ((void)(base), load(offset))
#define EYE_STORE(base, offset, word) ((void)(base), store(offset, word))
#include "eye.h"
void eye_spi_transfer(void *base, uint8_t *bytes, unsigned n) { (void)base; transfer(bytes, n); }
void tune(void) { eye_write(0, EYE_R_MIN, 200); }
unsigned look(uint64_t *out, unsigned room) {
    eye_region regions[EYE_MOST_REGIONS];
    *out++ = eye_snapshot(0);
    unsigned count = eye_read_regions(0, regions, room);
    for (eye_region *each = regions; each < regions + count; each++) { FIELDS }
    return count;
}
"""


def firmware(bench, folder):
    fields, processor = record_fields(bench.chain.cascade.records), bench.processor
    (folder / "eye.h").write_text(Bundle(bench.pipeline, bench.options).header())
    copies = " ".join(f"*out++ = each->{name};" for name in fields)
    (folder / "main.c").write_text(FIRMWARE.replace("FIELDS", copies))
    flags = "-std=c99 -Wall -Wextra -Wconversion -pedantic -Werror -shared -fPIC -o main.so main.c"
    subprocess.run(["cc", *flags.split()], cwd=folder, check=True)
    library, word = ctypes.CDLL(str(folder / "main.so")), ctypes.c_uint32
    library.hooks = {
        "load": ctypes.CFUNCTYPE(word, word)(lambda offset: processor.read(offset // 4)[0]),
        "store": ctypes.CFUNCTYPE(None, word, word)(lambda at, v: processor.write(at // 4, v)),
        "transfer": ctypes.CFUNCTYPE(None, ctypes.c_void_p, word)(
            lambda at, n: ctypes.memmove(at, processor.transfer(ctypes.string_at(at, n)), n)
        ),
    }
    for name, hook in library.hooks.items():
        ctypes.c_void_p.in_dll(library, name).value = ctypes.cast(hook, ctypes.c_void_p).value

    def look(room=16):
        out = np.zeros(1 + 16 * len(fields), np.uint64)
        count = library.look(out.ctypes, room)
        return out[0], list(map(tuple, out[1:].reshape(16, -1)[:count].tolist()))

    return library, look


@pytest.mark.parametrize(
    ("control", "stages"), [("spi", "regions track"), ("axi-lite", "regions:rgb")]
)
def test_the_header_reads_regions_and_tunes(tmp_path, showing, control, stages):
    model = load_model(rule="r >= 128", stages=stages.split())
    frames = showing(np.random.default_rng(0).random((3, *SIZE[::-1])) < 0.15)
    options = Options(size=SIZE, control=control, tunable=True, name="eye")
    with Bench(model, options, "compiled") as bench:
        library, look = firmware(bench, tmp_path)
        assert look() == (0, [])
        bench.send(*frames)
        largest = bench.golden[-1]["largest"]
        assert len(largest) == 16 and look() == (3, largest) and look(2) == (3, largest[:2])
        library.tune()
        bench.pipeline = bench._video.pipeline = load_model(rule="r >= 200", stages=stages.split())
        bench.send(frames[0])
        assert look() == (4, bench.golden[-1]["largest"])
    assert bench.result.first_mismatch is None


def test_a_read_never_mixes_two_frames(showing):
    """Video runs on while the processor reads, at every phase of a frame."""
    model, rng = load_model(rule="r >= 128", stages=["regions"]), np.random.default_rng(0)
    masks = rng.random((90, *SIZE[::-1])) < rng.random((90, 1, 1)) / 6
    traffic = Traffic(model, "mask", showing(masks))
    design = top_level(model, Options("stream", size=SIZE, control="axi-lite"))
    sent, last = 0, {}

    def play(pins):
        nonlocal sent, last
        clocks = len(next(iter(pins.values())))
        beats = {port: column[sent : sent + clocks] for port, column in traffic.beats.items()}
        ones = np.ones(clocks, np.uint8)
        last = circuit.run(pins | {"i_valid": ones, "o_ready": ones}, beats)
        sent += int((last["i_valid"] & last["i_ready"]).sum())
        return last

    def wait(clocks):
        play({"rst": np.zeros(clocks, np.uint8)})

    processor, numbers, waits = AxiLiteMaster(play), [], 0
    with Compiled(design) as circuit:
        while sent < traffic.count - 4 * 24 * 12:
            wait(int(rng.integers(1, 1500)))
            has_news = last["irq"][-1]
            processor.write(STATUS, 0)
            waits += bool(processor.read(STATUS)[0] & BUSY)
            number, regions = processor.snapshot(record_fields(design.component.cascade.records))
            wait(int(rng.integers(1, 1500)))
            assert regions == (traffic.golden[number - 1]["largest"] if number else [])
            assert processor.read(COUNT) == [len(regions)]
            assert processor.read(REGIONS + 8 * 15 + 2) == [regions[15].area if regions[15:] else 0]
            assert not has_news or number > max(numbers, default=0)
            numbers.append(number)
        wait(10_000)
        assert last["irq"][-1] and processor.read(STATUS) == [NEW]
        assert processor.snapshot(record_fields(design.component.cascade.records))[0] == 90
        assert not last["irq"][-1]
    assert waits > 5 and len(set(numbers)) > 20
