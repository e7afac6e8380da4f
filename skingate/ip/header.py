"""What the C header's template needs to know of the registers."""

from typing import Any

from ..golden import Ellipse, region_registers, tuning
from ..golden.stages.region import MOST_REGIONS
from ..hdl import Chain
from ..hdl.control.spi import WRITE
from ..hdl.stages.records import record_fields


def header_facts(chain: Chain) -> dict[str, Any]:
    """The module's name is an identifier already."""
    options, records = chain.options, chain.cascade.records
    fields = record_fields(records) if records and chain.control and chain.control.bank else []
    return {
        "n": options.name.lower(),
        "N": options.name.upper(),
        "tuned": tuning.Tuning.of(chain.pipeline) if options.tunable else None,
        "is_ellipse": isinstance(chain.pipeline.engine, Ellipse),
        "tuning": tuning,
        "bank": region_registers,
        "places": {name: region_registers.PLACES[name] for name in fields},
        "stride": region_registers.words_per_region(fields),
        "most_regions": MOST_REGIONS,
        "spi_write": WRITE,
    }
