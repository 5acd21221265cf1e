"""`spacy-coherence compare`"""

from pathlib import Path
from typing import Annotated

from .options import Input, Model, Output, Seed, option, warn_of_unread_context
from .terminal import Progress, outliving_the_pipe, tell

_SYSTEM = option("COLUMN", "What wrote each text.", "--system model")
_GROUP = option(
    "COLUMN", "The prompt that systems share, if not 'group'.", "--group prompt"
)
_HTML = option(
    "FILE", "Also draw the means and the differences.", "--html systems.html"
)


def compare(
    input: Input,
    output: Output,
    model: Model,
    system: Annotated[str, _SYSTEM] = "system",
    group: Annotated[str | None, _GROUP] = None,
    html: Annotated[Path | None, _HTML] = None,
    seed: Seed = 0,
) -> None:
    """Rank the systems that wrote a table's texts, with intervals.

    Example: spacy-coherence compare outputs.jsonl --system model --group prompt
    """
    from ..report.pages import check_page_path, render_comparison
    from ..tasks.compare import comparing
    from ..tasks.compare.results import conclusion

    check_page_path(html)
    warn_of_unread_context(input, model)
    progress, documents = Progress(), input.read(output.output, html)
    with output.drafting(progress) as drafts:
        page = html and drafts.file(html)
        systems = comparing.compare(
            documents,
            model.scorer,
            system=system,
            group=group,
            seed=seed,
            n_process=model.n_process,
            watch=progress.watch,
        )
        tell(conclusion(systems))
        if page:
            page.write_text(render_comparison(systems), "utf-8")
        with outliving_the_pipe(page):
            output.write_draft(systems, progress)
    progress.exit()
