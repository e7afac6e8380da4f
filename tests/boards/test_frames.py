"""The marks and the lateness that a per-pixel model's mask cannot show."""

import numpy as np
from amaranth.sim import Simulator

from skingate.boards import wire
from skingate.boards.link.frames import PixelUnpacker


def test_pixels_are_marked_and_a_frame_waits_for_the_results_of_the_last(picture):
    frames = [picture(5, 20), picture(1, 3), picture(4, 1)]
    unpacker, beats = PixelUnpacker(), []

    async def requests(ctx):
        for rgb in frames:
            data, size = rgb.tobytes(), wire.PAYLOAD_BYTES
            parts = [(wire.Request.FRAME, wire.frame_payload(rgb.shape[1], rgb.shape[0]))]
            parts += [(wire.Request.PIXELS, data[at:][:size]) for at in range(0, len(data), size)]
            for kind, payload in parts:
                for at, byte in enumerate(payload.ljust(size, b"\0"), 1):
                    ctx.set(unpacker.i.payload, {"kind": kind, "byte": byte, "last": at == size})
                    await ctx.tick().repeat(2)
                    ctx.set(unpacker.i.valid, 1)
                    await ctx.tick().until(unpacker.i.ready)
                    ctx.set(unpacker.i.valid, 0)

    async def core(ctx):
        random = np.random.default_rng(0)
        for rgb in frames:
            for _ in range(rgb.size // 3):
                await ctx.tick().repeat(int(random.integers(1, 30)))
                ctx.set(unpacker.o.ready, 1)
                (beat,) = await ctx.tick().sample(unpacker.o.payload).until(unpacker.o.valid)
                ctx.set(unpacker.o.ready, 0)
                beats.append((beat.first, beat.last, beat.r, beat.g, beat.b))
            await ctx.tick().repeat(1500)  # longer than the rest of a request takes
            size = ctx.get(unpacker.size)
            assert (size.height, size.width) == rgb.shape[:2]
            assert not ctx.get(unpacker.o.valid)
            ctx.set(unpacker.done, 1)
            await ctx.tick()
            ctx.set(unpacker.done, 0)

    simulator = Simulator(unpacker)
    simulator.add_clock(1e-6)
    simulator.add_testbench(requests)
    simulator.add_testbench(core)
    simulator.run_until(13e-3)
    assert beats == [
        (x == y == 0, x == rgb.shape[1] - 1, *rgb[y, x])
        for rgb in frames
        for y, x in np.ndindex(rgb.shape[:2])
    ]
