"""The core as drop-in IP: its Verilog, and the files that go with it."""

from .bundle import Bundle, file_names

__all__ = ["Bundle", "file_names"]
