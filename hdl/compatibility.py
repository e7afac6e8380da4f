"""The one place that decides whether a combination works, and says why not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..golden import Network, Pipeline, Rule
from ..golden.pipeline import NO_CIRCUIT
from ..golden.pixels import check_width
from ..golden.stages import Phase, Stage
from ..golden.stages.effects import Pixelate
from ..golden.stages.track import Track
from ..support.errors import InputError
from .frames.blanking import Blanking
from .frames.video_lock import longest_line
from .limits import check_rule, check_windows
from .options import Options
from .stages import CIRCUITS
from .timing import TIMINGS

_LAST_PHASE = {"score": Phase.SCORE, "mask": Phase.TRACK, "picture": Phase.PICTURE}
_COLOURS = {"r", "g", "b", "y", "cb", "cr"}


@dataclass(frozen=True)
class Refusal:
    combination: str
    reason: str
    applies: Callable[[Pipeline, Options], object]


def default_output(pipeline: Pipeline) -> str:
    """The mask, unless a stage draws a picture."""
    return "picture" if pipeline.draws else "mask"


def as_built(pipeline: Pipeline, options: Options) -> Pipeline:
    """Live video cannot wait for a frame's own context, so it implies `previous_frame`."""
    is_live = pipeline.is_network and options.interface == "video"
    return replace(pipeline, previous_frame=True) if is_live else pipeline


def _unused(pipeline: Pipeline, output: str) -> list[Stage]:
    """The stages that act neither on the output nor on the records, which come from the mask."""
    last = _LAST_PHASE[output]
    if pipeline.finds_regions:
        last = max(last, Phase.TRACK)
    return [stage for stage in pipeline.stages if stage.phase > last]


def _needs_late_colours(pipeline: Pipeline, options: Options) -> bool:
    later = (part for part in pipeline.parts if part.phase is not Phase.BALANCE)
    needs = options.output == "picture" or any(_COLOURS & set(part.reads) for part in later)
    return needs and pipeline.is_network and not pipeline.previous_frame


def _has_too_many_lanes(pipeline: Pipeline, options: Options) -> bool:
    network, width = pipeline.engine, options.frame[0]
    if not isinstance(network, Network) or options.lanes == 1:
        return False
    is_per_pixel = network.full_resolution or pipeline.previous_frame
    fits = options.lanes <= 1 << network.halvings(width) and width % options.lanes == 0
    return not (is_per_pixel and options.size and fits)


# Those that no other option can lift come first, so that the first answer is the real one.
REFUSALS = (
    Refusal(
        "`kmeans`, `propagate`, `maxent`, `face-adapt` or `heads` in a circuit",
        NO_CIRCUIT,
        lambda pipeline, _: pipeline.software_only,
    ),
    Refusal(
        "a converter with `--output score` or `picture`",
        "a converter gives its three channels, and has no score or mask",
        lambda pipeline, options: pipeline.is_converter and options.output != "mask",
    ),
    Refusal(
        "a converter with `--tunable`",
        "a converter has nothing to tune",
        lambda pipeline, options: pipeline.is_converter and options.tunable,
    ),
    Refusal(
        "a network with `--output picture`, `texture`, `adapt`, `grow` or `regions:rgb`, "
        "and no `--previous-frame`",
        "a frame's own context comes dozens of lines late, and the pixels' colours cannot wait so "
        "long: use --previous-frame",
        _needs_late_colours,
    ),
    Refusal(
        "a network with `--lanes`, unless its `--size` is wide enough",
        "a network's context takes at most a pixel a clock, so lanes need a --size that it halves "
        "(twice for 4 lanes), in whole beats, and a mask at full resolution",
        _has_too_many_lanes,
    ),
    Refusal(
        "`regions` with `--lanes`",
        "regions takes one lane: each column's merge needs that of the column before",
        lambda pipeline, options: pipeline.has("regions") and options.lanes > 1,
    ),
    Refusal(
        "`adapt` with `--lanes`",
        "adapt takes one lane: its histogram is a RAM, which counts one pixel a clock",
        lambda pipeline, options: pipeline.has("adapt") and options.lanes > 1,
    ),
    Refusal(
        "`pixelate:N` with `--lanes` that do not divide N",
        "pixelate's blocks start on a beat, so their size must be a multiple of the lanes",
        lambda pipeline, options: any(
            isinstance(each, Pixelate) and each.size % options.lanes for each in pipeline.stages
        ),
    ),
    Refusal(
        "`--control` with neither `regions` nor `--tunable`",
        "a control port would have no registers: use --stage regions or --tunable",
        lambda pipeline, options: (
            options.control and not (options.tunable or pipeline.has("regions"))
        ),
    ),
    Refusal(
        "`overlay` or an effect without `--output picture`",
        "the circuit would leave out {unused}, which only the picture shows: use --output picture "
        "(in export, compare or verify), or leave that stage out",
        lambda pipeline, options: pipeline.draws and options.output != "picture",
    ),
    Refusal(
        "a stage on the mask with `--output score`, and no `bbox` or `regions`",
        "the circuit would leave out {unused}, which only the mask shows: use --output mask, or "
        "leave that out of --stage and the model's stages",
        lambda pipeline, options: _unused(pipeline, options.output),
    ),
    Refusal(
        "stages or a network without `--size`, `--max-size` or `--timing`",
        "line buffers and counters need the frame's size: give --size WxH or --max-size WxH",
        lambda pipeline, options: not (pipeline.is_per_pixel or options.size or options.max_size),
    ),
)


def check(pipeline: Pipeline, options: Options) -> None:
    """Refuse a circuit that cannot be built, or would be too large."""
    if options.output not in _LAST_PHASE:
        pipeline.fields(options.output)  # which names the choices
    for refusal in REFUSALS:
        if refusal.applies(pipeline, options):
            unused = " and ".join(map(str, _unused(pipeline, options.output)))
            raise InputError(refusal.reason.format(unused=unused, step=pipeline.software_only))
    for part in pipeline.parts:
        if type(part) not in (*CIRCUITS, Track):
            raise InputError(f"the stage {part} has no circuit; it runs in software only")
    check_width(pipeline.input, (options.size or options.max_size or (0,))[0])
    check_windows(pipeline, options.lanes)
    if isinstance(pipeline.engine, Rule):
        check_rule(pipeline.engine, options.lanes)


def check_timing(blanking: Blanking | None, options: Options) -> None:
    """Refuse live video that the chain could not follow."""
    if options.interface == "video" and blanking:
        check_video_frame(blanking, options, *options.frame)
    if options.mode and (shortage := next(_shortages(blanking, options), None)):
        raise InputError(f"the circuit does not fit {options.mode.name}: {shortage}")


def fitting_modes(blanking: Blanking | None, options: Options) -> list[str]:
    """The standard modes that a chain on `video` can follow."""
    names = dict.fromkeys(mode.name for mode in options.modes if mode.name in TIMINGS)
    return [name for name in names if not any(_shortages(blanking, replace(options, timing=name)))]


def check_video_frame(blanking: Blanking, options: Options, width: int, height: int) -> None:
    if blanking.lines and height < 2:
        raise InputError("on video, windows need two lines a frame, to measure a line's period")
    if options.max_size and width % options.lanes:
        raise InputError(
            f"DE cannot show that a line of {width:,} fills only part of its last beat: "
            "give the exact --size"
        )


def _shortages(blanking: Blanking | None, options: Options) -> Iterator[str]:
    assert options.mode
    pixels, lines, lanes = options.mode.horizontal, options.mode.vertical, options.lanes
    if pixels.total % lanes:
        yield f"a line of {pixels.total:,} pixels is no whole number of beats in {lanes} lanes"
    if not blanking:
        return
    beats, width = pixels.in_beats(lanes), pixels.active
    if (needed := blanking.least_after_line(width)) > beats.blanking:
        yield f"it needs {needed:,} idle clocks after a line, and has {beats.blanking:,}"
    if blanking.workload and not blanking.workload.keeps_up(options.mode, lanes):
        yield f"its layers need more than the {beats.total * lines.total:,} clocks of a frame"
    if (needed := blanking.timed_gap(width)) > (
        has := beats.blanking + lines.blanking * beats.total
    ):
        yield f"it needs {needed:,} idle clocks after a frame, and has {has:,}"
    if beats.total > (most := longest_line(blanking, options)):
        yield f"a line may have {most:,} clocks, and has {beats.total:,}"


def table() -> str:
    """The manual's table of all that is refused. Every other combination works."""
    names = {"unused": "that stage", "step": "each"}
    reasons = (each.reason.format(**names).partition(": use")[0] for each in REFUSALS)
    rows = (f"| {each.combination} | {why} |" for each, why in zip(REFUSALS, reasons, strict=True))
    return "\n".join(["| Refused | Why |", "|---|---|", *rows])
