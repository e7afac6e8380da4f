"""The packages of the extra `train`."""

from importlib.util import find_spec

from ..support.errors import ToolError


def require_extra(purpose: str, *packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise ToolError(
            f"{purpose} needs skingate's extra `train`: python -m pip install {' '.join(missing)}"
        )
