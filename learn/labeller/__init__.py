"""The large model that makes masks for photos that have none: DINOv2, and a small head."""

from pathlib import Path

BACKBONE = "facebook/dinov2-small"
SHIPPED_HEAD = Path(__file__).with_name("head.safetensors")
