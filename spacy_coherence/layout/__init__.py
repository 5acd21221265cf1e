"""Classify the parts of a text as prose, list items, headings or other matter."""

from .parts import read_blocks as read_blocks
from .parts import store_blocks as store_blocks
from .sentences import SentenceLayout as SentenceLayout
from .sentences import cut_at_blocks as cut_at_blocks
from .sentences import find_layout as find_layout
