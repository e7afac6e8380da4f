"""Packages that a plain install leaves out."""

from importlib.util import find_spec

from .errors import ToolError

_MODULES = {"scikit-image": "skimage"}


def require_extra(extra: str, purpose: str, *packages: str) -> None:
    if missing := " ".join(name for name in packages if not find_spec(_MODULES.get(name, name))):
        raise ToolError(
            f"{purpose} needs skingate's extra `{extra}`: python -m pip install {missing}"
        )
