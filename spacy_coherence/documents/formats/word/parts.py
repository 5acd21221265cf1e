"""Parse the XML in a Word file, within limits.

Namespace prefixes are stripped, so that Strict OOXML files read like any other.
"""

import posixpath
import zipfile
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ....errors import InputError

# The limit on elements and attributes. Even empty ones cost memory and time.
MAX_NODES = 2_000_000
_MAX_DEPTH = 100
_ATTRIBUTES = frozenset(
    "val styleId dropCap font char Type Target numId abstractNumId ilvl".split()
)
# Skip these formatting tags. They hold no text, and make up most of a styled table.
_LOOKS = frozenset(
    "tcW tcBorders tcMar top left bottom right start end shd vAlign cnfStyle jc ind "
    "spacing rFonts sz szCs color lang bCs iCs proofErr".split()
)


def read_parts(file: IO[bytes]) -> tuple[Element, Element, Element]:
    """Parse a Word file's body, styles and list numbering."""
    parser = _BoundedXmlParser()
    with zipfile.ZipFile(file) as archive:
        # Word ignores the case of a part's name and the direction of its slashes.
        names = {
            n.replace("\\", "/").lower().lstrip("/"): n for n in archive.namelist()
        }

        def parse(name: str) -> Element:
            if name not in names:
                return Element("missing")
            with archive.open(names[name]) as part:
                return parser.parse(part)

        targets = [
            link.get("Target", "").lower().lstrip("/")
            for link in parse("_rels/.rels")
            if link.get("Type", "").endswith("/officeDocument")
        ]
        main = next((t for t in targets if t in names), "word/document.xml")
        if (body := parse(main).find("body")) is None:
            raise LookupError("it has no body")
        folder = posixpath.dirname(main)
        styles = [n for n in names if n.startswith(posixpath.join(folder, "styles"))]
        numbering = parse(posixpath.join(folder, "numbering.xml"))
        return body, parse(min(styles, default="")), numbering


class _BoundedXmlParser:
    def __init__(self) -> None:
        self._n_nodes = self._depth = 0
        self._local_names: dict[str, str] = {}

    def parse(self, part: IO[bytes]) -> Element:
        self._tree = TreeBuilder()
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.buffer_text = self._tree.data, True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.Parse(part.read(2**20).lstrip())
        while chunk := part.read(2**20):
            parser.Parse(chunk)
        parser.Parse(b"", True)
        return self._tree.close()

    def _refuse_doctype(self, *_: object) -> None:
        # Word writes no DOCTYPE, and entities in one could expand past every limit.
        raise SyntaxError("its XML has a DOCTYPE")

    def _local(self, name: str) -> str:
        if name not in self._local_names:
            self._local_names[name] = name.rpartition(":")[2]
            # A name that is new takes as much memory as several nodes.
            self._count(10)
        return self._local_names[name]

    def _count(self, n_nodes: int) -> None:
        self._n_nodes += n_nodes
        if self._n_nodes > MAX_NODES:
            raise InputError(
                f"Its XML is over the limit of {MAX_NODES:,} elements and attributes. "
                "Split it, or take out its largest tables."
            )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise InputError("Its tables or boxes are nested too deeply. Flatten them.")
        if (tag := self._local(name)) in _LOOKS:
            return
        kept = {}
        for key, text in attributes.items():
            if (key := self._local(key)) in _ATTRIBUTES:
                kept[key] = text
        self._count(1 + len(kept))
        self._tree.start(tag, kept)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if (tag := self._local_names[name]) not in _LOOKS:
            self._tree.end(tag)


def value(element: Element, *path: str, attribute: str = "val") -> str | None:
    """Get an attribute of the element at a path of tags.

    Returns None if there is no such element, and "" if it lacks the attribute.
    """
    for tag in path:
        if (child := element.find(tag)) is None:
            return None
        element = child
    return element.get(attribute, "")
