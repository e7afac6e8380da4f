"""A comparison as Jupyter shows it."""

from html import escape
from typing import TYPE_CHECKING

from ..software.views import difference_view, shrinking
from ..support.pictures import data_address, to_image

if TYPE_CHECKING:
    from .comparison import Comparison

_FIGURE = (
    '<figure style="margin: 0; flex: 1; max-width: 320px"><img style="width: 100%" src="{}" '
    'alt="{title}"><figcaption>{title}</figcaption></figure>'
)


def as_html(comparison: Comparison) -> str:
    factor = shrinking(comparison.difference)
    sides = {
        "Picture": comparison.rgb,
        "Hardware": comparison.hardware,
        "Software": comparison.software,
    }
    images = {
        name: to_image(each).reduce(factor) for name, each in sides.items() if each is not None
    }
    images["Difference"] = difference_view(comparison.difference)
    figures = (
        _FIGURE.format(data_address(each, "PNG"), title=name) for name, each in images.items()
    )
    verdict = "Hardware equals software" if comparison.equal else "Hardware and software differ"
    counts = f"{comparison.difference.size:,} pixels, {comparison.mismatches:,} mismatches"
    lines = [f"<b>{verdict}</b>: {counts}."]
    if not comparison.equal:
        lines += map(
            escape, [f"First mismatch: {comparison.first_mismatch}", *comparison.diagnosis]
        )
    return (
        f'<p>{"<br>".join(lines)}</p><div style="display: flex; gap: 8px">{"".join(figures)}</div>'
    )
