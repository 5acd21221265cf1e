"""Fill each `{{ name }}` of the template with that measurement."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[1]
PAGE = ROOT / "docs" / "results.md"


@dataclass(frozen=True)
class Measurement:
    commands: list[str]
    """The commands that were run, without the prefix `python -m benchmarks.`."""
    commit: str
    output: list[str]

    @classmethod
    def load(cls, name: str) -> "Measurement":
        return cls(**json.loads((FOLDER / f"{name}.json").read_text("utf-8")))

    def save(self, name: str) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (FOLDER / f"{name}.json").write_text(f"{text}\n", "utf-8")

    def __str__(self) -> str:
        commands = ", ".join(f"`{command}`" for command in self.commands)
        return "\n".join([*self.output, "", f"*{commands} at {self.commit}*"])


def render() -> str:
    template = (FOLDER / "template.md").read_text("utf-8")
    return re.sub(r"\{\{ (\S+) \}\}", lambda m: str(Measurement.load(m[1])), template)
