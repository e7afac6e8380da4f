"""What ports are usually called."""

import re

# Each kind's words, which may have `in`, `out`, `i` or `o` joined on. The first kind wins.
_CONTROLS = {
    "enable": r"a?(clk|clock) ?en(a|able)?|ce|cke",
    "clk": r"\w{0,5}(clk|clock)|ck",
    "rst": r"n?(sys|hw|a|s|p)?(rst|reset|clr|clear)[nb]?",
    "ready": r"t?ready|rdy",
    "vsync": r"v ?sync?|vs|fval|fv|^(\w{1,3} )?frame valid",
    "hsync": r"h ?sync?|hs",
    "de": r"v?de|den|h ?ref|lval|lv|line valid|active|blank ?n|video on",
    "valid": r"[td]?valid|vaild|d?vld|d?val|dv|stb|strobe|p[io] flag",
    "first": r"tuser|sof|sop|first",
    "last": r"tlast|eol|last",
    "end": r"eof|eop",
    "enable ": r"en|ena|enable",
}
_BUSES = {
    "setting": r"min|max|lo|hi|low|high|lower|upper|th|thr|thresh|threshold|pos|addr|count|cnt",
    "keep": r"tkeep|tstrb",
    "routing": r"tid|tdest",
    "first": r"tuser",
    "width": r"width|hdisp|cols",
    "height": r"height|vdisp|rows",
}
_FIELDS = {
    "r": "r|red",
    "g": "g|green|grn",
    "b": "b|blue|blu",
    "y": "y|luma|lum|luminance",
    "cb": "cb|u|pb",
    "cr": "cr|v|pr",
    "c": "c|cbcr|cb cr|uv|chroma",
    "h": "h|hue",
    "s": "s(?! axis)|sat|saturation",
    "v": "v|val|value",
    "score": "score|likelihood|prob|probability",
    "skin": "(is)?skin|mask|bit|bin|binary|face|flag|detect|detected|hit|match",
}
# The channels of a packed port, from the highest bits down.
_ORDERS = {
    "rgb": ("r", "g", "b"),
    "bgr": ("b", "g", "r"),
    "ycbcr|yuv|ycc": ("y", "cb", "cr"),
    "ycrcb|yvu": ("y", "cr", "cb"),
}


def control(port: str, width: int) -> str | None:
    """The kind of a port that carries no pixel."""
    kinds = _CONTROLS if width == 1 else _BUSES
    return next((kind.strip() for kind, words in kinds.items() if _has(port, words)), None)


def is_field(port: str, field: str) -> bool:
    return _has(port, _FIELDS[field])


def is_active_low(reset: str) -> bool:
    return _has(reset, r"n|b|l|low|bar|neg|n\w*(rst|reset|clr)|\w*(rst|reset|clr|clear)[nb]")


def is_axi(port: str) -> bool:
    return _has(port, "tdata")


def order(port: str) -> tuple[str, ...] | None:
    return next((each for words, each in _ORDERS.items() if _has(port, words)), None)


def _has(port: str, words: str) -> bool:
    return bool(re.search(rf"\b(i|o|in|out)?({words})(i|o|in|out)?\b", _spaced(port)))


def _spaced(port: str) -> str:
    """`iRed_8b` is `i red`."""
    port = re.sub(r"\d+b(its?)?$", "", port)
    port = re.sub(r"(?i)ycbcr|ycrcb", lambda found: f"_{found[0].lower()}_", port)
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", port).lower()))
