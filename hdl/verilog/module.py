"""A flat Yosys netlist, as the text of one module."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from .memories import hex_file, initial_statements
from .names import Namespace
from .nets import Net, Nets, literal, selection
from .operators import NARROWABLE, Bits, Cell, Name, expression, natural_width

_BOOKKEEPING = re.compile(r"src|hdlname|init|unused_bits|enum_.*|amaranth\..*|module_not_derived")


class Verilog(NamedTuple):
    """One module, and what simulators need to know about it.

    `text` is what is exported. `for_yosys` is the same module as files by name: design.v, and the
    memories' contents beside it. As statements, a large table takes Yosys longer than all the rest.
    `primitives` are the vendor's cells that the module instantiates.
    """

    text: str
    for_yosys: dict[str, str]
    primitives: list[str]


class ModuleWriter:
    """Prints a module of Yosys's JSON. An unnamed wire that is read once is inlined."""

    def __init__(self, name: str, ports: Sequence[str], module: dict[str, Any]) -> None:
        self._name, self._ports = name, {port: module["ports"][port] for port in ports}
        self._names, self._nets = Namespace([name, *ports]), Nets()
        self._design_names: dict[tuple[int | str, ...], str] = {}
        self._initial: dict[int | str, str] = {}
        self._wires = module["netnames"]
        for hint, wire in self._wires.items():
            is_named = not wire["hide_name"] and not re.search(r"port\$\d+", hint)
            if is_named and wire["bits"] and hint not in ports:
                self._design_names[tuple(wire["bits"])] = hint
            digits = wire["attributes"].get("init", "")[::-1]
            self._initial |= {b: d for b, d in zip(wire["bits"], digits, strict=False) if d != "x"}
        self._registers: dict[Net, Cell] = {}
        self._unnamed: dict[Net, Cell] = {}
        self._memories: dict[str, Cell] = {}
        self._instances: dict[str, Cell] = {}
        for port, about in self._ports.items():
            if about["direction"] == "input":
                self._nets.add(Net(port, len(about["bits"])), about["bits"])
        for hint, cell in module["cells"].items():
            self._add(hint, Cell.of(cell))
        for instance, cell in self._instances.items():
            for port, bits in cell.ports.items():  # what nothing else drives is an output
                free: Bits = [b for b in bits if isinstance(b, int) and b not in self._nets.drivers]
                if free:
                    self._nets.add(Net(self._names.claim(f"{instance}_{port}"), len(free)), free)

    def _add(self, hint: str, cell: Cell) -> None:
        if cell.type in ("$dff", "$dffe"):
            bits = cell.ports["Q"]
            name = self._names.claim(
                self._design_names.get(tuple(bits)) or self._port_held_in(bits)
            )
            self._registers[self._nets.add(Net(name, len(bits)), bits)] = cell
        elif cell.type == "$mem_v2":
            name = self._names.claim(re.sub(r"U\$\d+$", "memory", hint))
            self._memories[name] = cell
            for address, word in _memory_ports(cell, "RD", "ADDR", "DATA"):
                formula = partial(self._word, name, address, len(word))
                read = Net(self._names.claim(f"{name}_word"), len(word), formula, narrowable=True)
                self._unnamed[self._nets.add(read, word)] = cell
        elif cell.type.startswith("$"):
            formula = partial(expression, cell, operand=self._nets.operand)
            net = Net("", natural_width(cell), formula, cell.type in NARROWABLE)
            self._unnamed[self._nets.add(net, cell.ports["Y"])] = cell
        else:
            self._instances[self._names.claim(hint)] = cell

    def _port_held_in(self, bits: Bits) -> str:
        ports = (port for port, about in self._ports.items() if about["bits"] == bits)
        return f"{next(ports, 'data')}_q"

    def _word(self, memory: str, address: Bits, whole: int, width: int) -> str:
        text = f"{memory}[{self._nets.value(address)}]{selection(range(width), whole)}"
        return Name(text) if width == whole and self._nets.are_whole(address) else text

    def verilog(self) -> Verilog:
        self._body()  # a first draft, to learn how each wire is read
        for net in self._nets.reached:
            if cell := self._unnamed.get(net):
                self._inline_or_name(net, cell)
        self._nets.forget_reads()
        ports = (
            f"  {about['direction']:6} wire {_range(len(about['bits'])):7} {port}"
            for port, about in self._ports.items()
        )
        head = f"module {self._name}(\n" + ",\n".join(ports) + "\n);"
        declared, *logic = map(_block, self._body())
        inline, loaded, files = [], [], {}
        for name, cell in self._memories.items():
            declaration = _memory(name, cell)
            inline.append(_block([declaration, *initial_statements(name, cell)]))
            loaded.append(declaration)
            if "INIT" in cell.parameters:
                files[f"{name}.hex"] = hex_file(cell)
                loaded.append(f'initial $readmemh("{name}.hex", {name});')
        text, short = (
            "\n\n".join(filter(None, [head, declared, *memories, *logic, "endmodule\n"]))
            for memories in (inline, loaded)
        )
        primitives = sorted({cell.type for cell in self._instances.values()})
        return Verilog(text, {"design.v": short} | files, primitives)

    def _inline_or_name(self, net: Net, cell: Cell) -> None:
        if net.narrowable:
            net.width = max(span.stop for span in net.reads)
        hint = self._design_names.get(tuple(cell.ports.get("Y", [])[: net.width]))
        movable = net.narrowable or net.width == 1  # its reader may yet be narrowed
        net.inline = movable and not hint and net.reads == [range(net.width)]
        if not net.inline and not net.name:
            net.name = self._names.claim(hint or f"{cell.type[1:]}_result")

    def _body(self) -> list[list[str]]:
        """Works back from the outputs. Reversed, that lists the nets as data flows through them."""
        value = self._nets.value
        outputs = [
            f"assign {port} = {value(about['bits'])};"
            for port, about in self._ports.items()
            if about["direction"] == "output"
        ]
        instances = [self._instance(*each) for each in self._instances.items()]
        clocked: dict[str, list[str]] = defaultdict(list)
        for name, cell in self._memories.items():
            for clock, statement in self._writes(name, cell):
                clocked[clock].append(statement)
        declared, assigned = [], []
        for net in self._nets.reached:  # which grows meanwhile
            if register := self._registers.get(net):
                declared.append(self._register(net, register))
                ports = register.ports
                guard = f"if ({value(ports['EN'])}) " if ports.get("EN", ["1"]) != ["1"] else ""
                clocked[value(ports["CLK"])].append(f"{guard}{net.name} <= {value(ports['D'])};")
            elif not net.inline and net.name not in self._ports:
                declared.append(_declaration("wire", net.width, net.name) + ";")
                if net.formula:
                    assigned.append(f"assign {net.name} = {net.formula(net.width)};")
        processes = [
            [f"always @(posedge {clock}) begin", *(f"  {each}" for each in lines[::-1]), "end"]
            for clock, lines in clocked.items()
        ]
        return [declared[::-1], *instances, assigned[::-1], *processes, outputs]

    def _register(self, net: Net, cell: Cell) -> str:
        bits = cell.ports["Q"]
        wire = self._wires.get(self._design_names.get(tuple(bits)), {})
        digits = "".join(self._initial.get(bit, "x") for bit in reversed(bits))
        start = f" = {literal(digits)}" if digits.strip("x") else ""
        declaration = _declaration("reg ", net.width, net.name)
        return f"{_attributes(wire.get('attributes', {}))}{declaration}{start};"

    def _writes(self, memory: str, cell: Cell) -> Iterator[tuple[str, str]]:
        value = self._nets.value
        for clock, address, word, enables in _memory_ports(cell, "WR", "CLK", "ADDR", "DATA", "EN"):
            for enable, group in groupby(range(len(word)), enables.__getitem__):
                places = list(group)
                span = range(places[0], places[-1] + 1)
                target = f"{memory}[{value(address)}]{selection(span, len(word))}"
                source = value(word[span.start : span.stop])
                yield value(clock), f"if ({value([enable])}) {target} <= {source};"

    def _instance(self, name: str, cell: Cell) -> list[str]:
        settings = [f".{key}({_constant(text)})" for key, text in cell.parameters.items()]
        pins = [f".{port}({self._nets.value(bits)})" for port, bits in cell.ports.items()]
        kind = _attributes(cell.attributes) + cell.type
        if not settings:
            return [f"{kind} {name} (", *_listed(pins), ");"]
        return [f"{kind} #(", *_listed(settings), f") {name} (", *_listed(pins), ");"]


def _memory_ports(cell: Cell, side: str, *pins: str) -> Iterator[list[Bits]]:
    count = cell.number(f"{side}_PORTS")
    joined = [cell.ports[f"{side}_{pin}"] for pin in pins]
    for at in range(count):
        yield [bits[at * len(bits) // count : (at + 1) * len(bits) // count] for bits in joined]


def _memory(name: str, cell: Cell) -> str:
    declaration = _declaration("reg", cell.number("WIDTH"), name)
    return f"{_attributes(cell.attributes)}{declaration} [0:{cell.number('SIZE') - 1}];"


def _range(width: int) -> str:
    return f"[{width - 1}:0]" if width > 1 else ""


def _declaration(kind: str, width: int, name: str) -> str:
    return f"{kind} {_range(width):7} {name}"


def _attributes(attributes: dict[str, str]) -> str:
    kept = (item for item in attributes.items() if not _BOOKKEEPING.fullmatch(item[0]))
    return "".join(f"(* {key} = {_constant(text)} *) " for key, text in kept)


def _constant(text: str) -> str:
    """Yosys's JSON gives numbers in binary, and ends a string that looks like one with a space."""
    if not re.fullmatch("[01x]+", text):
        return json.dumps(text.removesuffix(" "))
    return str(int(text, 2)) if re.fullmatch("0[01]{31}", text) else literal(text)


def _listed(items: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in ",\n".join(items).splitlines()]


def _block(lines: Iterable[str]) -> str:
    wrapper = textwrap.TextWrapper(100, "  ", " " * 8, break_long_words=False)
    return "\n".join(map(wrapper.fill, lines))
