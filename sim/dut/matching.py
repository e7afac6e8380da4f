"""Gives a module's ports their roles: by `--map`, then by their names and widths."""

from collections.abc import Iterator
from collections.abc import Mapping as Given
from dataclasses import dataclass, replace
from itertools import accumulate, product

from ...golden import Pipeline
from ...golden.pixels import INPUTS
from ...golden.stages import Phase
from ...hdl import Options
from ...hdl.interfaces.axis import pixel_layout
from ...hdl.options import LANES
from ...support.errors import InputError
from . import names
from .mapping import MARKS, SYNCS, Bits, Mapping, Roles
from .module import Module

_CONTROLS = ("valid", "ready", "de", *SYNCS, *MARKS)
_ROLES = [
    "clk",
    "rst",
    *(f"i_{each}" for each in (*_CONTROLS, "width", "height")),
    *(f"i_{each}" for each in ("r", "g", "b", "y", "cb", "cr", "c", "skin", "data")),
    *(f"o_{each}" for each in _CONTROLS),
    *(f"o_{each}" for each in ("skin", "score", "y", "cb", "cr", *"hsvrgb", "data")),
]
_AXI = {"tvalid": "valid", "tready": "ready", "tuser": "first", "tlast": "last", "tdata": "data"}
_ALIASES = {"rst_n": "rst", "aresetn": "rst", "aclk": "clk"} | {
    f"{bus}_axis_{name}": f"{side}_{role}"
    for bus, side in ("si", "mo")
    for name, role in _AXI.items()
}
_MASK_BITS = (1, 8, 10, 12, 16, 24)  # as a bit, or as white on black; any, if its name says mask

Fields = dict[str, int]


def match(
    module: Module,
    pipeline: Pipeline,
    options: Options,
    maps: Given[str, str],
    ties: Given[str, int],
) -> Mapping:
    """Raises InputError, which asks for `--map` or `--tie`, where it is unsure."""
    return _Matcher(module, maps, ties).mapping(pipeline, options)


@dataclass(frozen=True)
class _Pixel:
    """A format that one side's ports fit. `choices` has the likeliest packing first."""

    format: str
    fields: Fields
    choices: list[Roles]


class _Matcher:
    def __init__(self, module: Module, maps: Given[str, str], ties: Given[str, int]) -> None:
        self._module, self._ports = module, [p for p in module.ports if p.direction != "inout"]
        self._doubts: list[tuple[Roles, ...]] = []
        self._roles: dict[str, Bits] = {}
        self._ties: dict[Bits, int] = {}
        for role, text in maps.items():
            self._map(role, Bits.parse(text, self._ports))
        for text, value in ties.items():
            self._tie(Bits.parse(text, self._ports), value)
        if module.clock and "clk" not in self._roles:
            self._map("clk", Bits.parse(module.clock, self._ports))
        elif module.clock not in (None, str(self._roles.get("clk"))):
            raise InputError(f"the module's registers are clocked by {module.clock}")
        self._set_side_buses_aside()
        self._match_controls()

    def mapping(self, pipeline: Pipeline, options: Options) -> Mapping:
        if not (pipeline.is_per_pixel or {"i_valid", "i_de"} & self._roles.keys()):
            self._take_hsync_for_href()
        taken, given = self._match_pixels(pipeline, options)
        pixel_roles = {
            f"{side}_{name}" for side, p in (("i", taken), ("o", given)) for name in p.fields
        }
        for role in self._roles.keys() - pixel_roles - {"i_data", "o_data", "clk", "rst"}:
            if role[2:] not in (*_CONTROLS, "width", "height"):
                raise InputError(f"--map {role}: this model and --output have no use for it")
        first, *others = (a | b for a, b in product(taken.choices, given.choices))
        found = {role: (bits,) for role, bits in self._roles.items() if role[2:] != "data"} | first
        roles = {role: found[role] for role in _ROLES if role in found}
        used = {bits.port for each in roles.values() for bits in each}
        spare = [each for each in self._free() if each.port not in used]
        if inputs := [str(each) for each in spare if each.port.direction == "input"]:
            raise InputError(
                f"cannot tell what drives {', '.join(inputs)}: give --tie {inputs[0]}=N, or "
                f"--map ROLE={inputs[0]} with a role such as i_valid, i_de, i_first or rst_n"
            )
        unchecked = (p.name for p in self._module.ports if p.direction != "input" and p not in used)
        return Mapping(
            roles,
            self._ties,
            tuple(taken.fields),
            taken.format,
            given.format,
            tuple(unchecked),
            (*self._doubts, tuple(others)),
        )

    def _map(self, given: str, bits: Bits) -> None:
        role = _ALIASES.get(given, given)
        if role not in _ROLES:
            raise InputError(f"unknown role {given!r}: choose from {', '.join(['rst_n', *_ROLES])}")
        if role in self._roles:
            raise InputError(f"--map gives the role {role} twice")
        if bits.port.direction != (wanted := _direction(role)):
            raise InputError(f"{given} is an {wanted} of the module, and {bits} is not")
        if bits.width > 1 and (role in ("clk", "rst") or role[2:] in _CONTROLS):
            raise InputError(f"{given} is one bit, and {bits} has {bits.width}")
        if role == "clk" and bits.port.width > 1:
            raise InputError("the clock must be a whole port")
        self._refuse_overlap(bits)
        self._roles[role] = replace(bits, inverted=given in ("rst_n", "aresetn"))

    def _tie(self, bits: Bits, value: int) -> None:
        if bits.port.direction != "input":
            raise InputError(f"--tie {bits}: it is no input")
        if not -(1 << bits.width - 1) <= value < 1 << bits.width:
            raise InputError(f"--tie {bits}: {value} does not fit its {bits.width} bits")
        self._refuse_overlap(bits)
        self._ties[bits] = value % (1 << bits.width)

    def _refuse_overlap(self, bits: Bits) -> None:
        used = (*self._roles.values(), *self._ties)
        if bits.port.direction == "input" and any(bits.places & each.places for each in used):
            raise InputError(f"{bits} would be driven twice")

    def _free(self, direction: str | None = None) -> list[Bits]:
        used = {each.port for each in (*self._roles.values(), *self._ties)}
        return [
            Bits.of(p) for p in self._ports if p not in used and direction in (None, p.direction)
        ]

    def _set_side_buses_aside(self) -> None:
        """Records and AXI4-Lite have a valid and a ready of their own. Their inputs rest."""
        has_records = any(port.name == "r_x0" for port in self._ports)
        prefixes = ("s_axil_", "s_axi_", "spi_", *["r_"] * has_records)
        for bits in self._free():
            if bits.port.name.startswith(prefixes) and "reset" not in bits.port.name:
                if bits.port.direction == "input":
                    self._ties[bits] = int(bits.port.name == "r_ready")
                else:
                    self._ports.remove(bits.port)

    def _match_controls(self) -> None:
        found: dict[str, list[Bits]] = {}
        for bits in self._free():
            kind, is_input = (
                names.control(bits.port.name, bits.width),
                bits.port.direction == "input",
            )
            if kind in ("clk", "rst"):
                found.setdefault(kind if is_input else "", []).append(bits)
            elif kind in ("keep", "routing") and is_input:
                self._ties[bits] = (1 << bits.width) - 1 if kind == "keep" else 0
            elif kind:
                side = "i" if is_input != (kind == "ready") else "o"
                found.setdefault(f"{side}_{kind}", []).append(bits)
        roles = found.keys() | self._roles.keys()
        if "o_valid" not in roles and "o_enable" in found:
            found["o_valid"] = found["o_enable"]
        # An enable marks the pixels, unless something else does. Then it would stop the pipeline.
        if "i_valid" in roles or (
            {"i_de", "o_de"} <= roles and not {"o_valid", "o_enable"} & roles
        ):
            self._ties |= dict.fromkeys(found.get("i_enable", ()), 1)
        elif "i_enable" in found:
            found["i_valid"] = found["i_enable"]
        for role in _ROLES:
            if role in found and role not in self._roles:
                bits = _only(role, found[role])
                self._roles[role] = bits.part(0, 1) if role[2:] == "first" else bits
        if "rst" in found and (reset := self._roles["rst"]) in found["rst"]:
            low = replace(reset, inverted=True)
            if names.is_active_low(reset.port.name):
                self._roles["rst"] = low
            else:
                self._doubts.append(({"rst": (low,)},))
        for role in ("i_vsync", "i_hsync"):
            if sync := self._roles.get(role):
                self._doubts.append(({role: (replace(sync, inverted=True),)},))

    def _take_hsync_for_href(self) -> None:
        """Windows need something that marks a line's pixels, and HREF often goes by this name."""
        for side in "io":
            if f"{side}_hsync" in self._roles and f"{side}_de" not in self._roles:
                self._roles[f"{side}_de"] = self._roles.pop(f"{side}_hsync")
        self._doubts = [each for each in self._doubts if "i_hsync" not in each[0]]

    def _match_pixels(self, pipeline: Pipeline, options: Options) -> tuple[_Pixel, _Pixel]:
        lacking = "i"
        outputs = [(name, pipeline.fields(name)) for name in _outputs(pipeline, options)]
        for lanes in LANES if options.lanes == 1 else (options.lanes,):
            if taken := next(self._fits("i", _inputs(pipeline), lanes), None):
                lacking = "o"
                if given := next(self._fits("o", outputs, lanes), None):
                    return taken, given
        fields = INPUTS[pipeline.input] if lacking == "i" else outputs[0][1]
        wanted = ", ".join(f"{lacking}_{name} ({bits})" for name, bits in fields.items())
        direction = _direction(f"{lacking}_data")
        mapped = [bits for role, bits in self._roles.items() if role.startswith(lacking)]
        ports = [*self._free(direction), *(each for each in mapped if each.width > 1)]
        offered = ", ".join(f"{each} ({each.width})" for each in ports) or "none"
        raise InputError(
            f"cannot tell which {direction}s are {wanted}, with those widths in bits. "
            f"The ports that are left: {offered}. Give --map {lacking}_{next(iter(fields))}=PORT "
            "and so on, where a port may be a slice such as data[7:0]"
        )

    def _fits(self, side: str, formats: list[tuple[str, Fields]], lanes: int) -> Iterator[_Pixel]:
        """Ports that are named for their fields come before a port that packs them."""
        free = self._free(_direction(f"{side}_data"))
        free = [each for each in free if names.control(each.port.name, each.width) is None]
        for may_pack in (False, True):
            for name, fields in formats:
                if choices := self._choices(side, fields, lanes, free, may_pack):
                    yield _Pixel(name, fields, choices)

    def _choices(
        self, side: str, fields: Fields, lanes: int, free: list[Bits], may_pack: bool
    ) -> list[Roles]:
        roles: Roles = {}
        for name, bits in fields.items():
            role = f"{side}_{name}"
            named = [each for each in free if names.is_field(each.port.name, name)]
            widths = [lanes * each for each in (range(1, 25) if name == "skin" else (bits,))]
            given = [self._roles[role]] if role in self._roles else named
            if fitting := [each for each in given if each.width in widths]:
                roles[role] = _in_lanes(_only(role, fitting), lanes)
        used = [each[0].port for each in roles.values()]
        rest = {name: bits for name, bits in fields.items() if f"{side}_{name}" not in roles}
        if len(set(used)) < len(used) and not roles.keys() & self._roles.keys():
            return []  # one port's name has the words of two fields
        if not rest or not may_pack:
            return [] if rest else [roles]
        if rest.keys() & {role[2:] for role in self._roles if role[0] == side}:
            return []
        if roles and not (rest.keys() == {"r", "g", "b"} or rest.keys() == {"skin"}):
            return []
        mapped = self._roles.get(f"{side}_data")
        ports = [mapped] if mapped else [each for each in free if each.port not in used]
        packed = [(each, _packings(side, each, rest, lanes)) for each in ports]
        fitting = [each for each, packings in packed if packings]
        return [roles | each for _, some in packed for each in some] if len(fitting) == 1 else []


def _direction(role: str) -> str:
    return "output" if role.startswith("o_") != role.endswith("ready") else "input"


def _only(role: str, candidates: list[Bits]) -> Bits:
    exact = [each for each in candidates if each.port.name == role]
    if len(exact or candidates) > 1:
        either = " or ".join(map(str, candidates))
        raise InputError(f"{role} may be {either}: give --map {role}=PORT")
    return (exact or candidates)[0]


def _inputs(pipeline: Pipeline) -> list[tuple[str, Fields]]:
    """A module that follows a converter, or only cleans a mask, gets golden's values."""
    if pipeline.input != "rgb888":
        return [(pipeline.input, INPUTS[pipeline.input])]
    formats = list(INPUTS.items())
    if not pipeline.is_converter:
        formats.append(("rgb888", {"y": 8, "cb": 8, "cr": 8}))
    if pipeline.stages and all(stage.phase is Phase.MASK for stage in pipeline.stages):
        formats.append(("rgb888", {"skin": 1}))
    return formats


def _outputs(pipeline: Pipeline, options: Options) -> tuple[str, ...]:
    if options.output != "mask" or pipeline.is_converter:
        return (options.output,)
    return "mask", "score", "picture"


def _in_lanes(bits: Bits, lanes: int) -> tuple[Bits, ...]:
    width = bits.width // lanes
    return tuple(bits.part(lane * width, width) for lane in range(lanes))


def _packings(side: str, bits: Bits, fields: Fields, lanes: int) -> list[Roles]:
    """The ways in which one port may hold these fields. AXI4-Stream has two in common use."""
    name, (width, odd) = bits.port.name, divmod(bits.width, lanes)
    if fields.keys() == {"skin"}:
        fits = not odd and width in _MASK_BITS and not names.is_field(name, "score")
        return [{f"{side}_skin": _in_lanes(bits, lanes)}] if fits else []
    layout, named = pixel_layout(fields), names.order(name)
    total = sum(layout.values())
    if odd or width not in (total, 32 * (total == 24)):
        return []
    if named and side == "i" and named[0] not in fields:
        return []
    usual = named if named and {*named} == {*fields} else tuple(fields)
    orders = [tuple(layout), usual[::-1]] if names.is_axi(name) else [usual[::-1]]
    if "skin" in fields and not names.is_axi(name):
        return []

    def packed(order: tuple[str, ...]) -> Roles:
        starts = accumulate((layout[each] for each in order), initial=0)
        return {
            f"{side}_{each}": tuple(
                lane.part(start, layout[each]) for lane in _in_lanes(bits, lanes)
            )
            for each, start in zip(order, starts, strict=False)
        }

    return list(map(packed, dict.fromkeys(orders)))
