"""A document as one page that runs no script and fetches nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from judgekit.report.document import Block, Bullets, Card, Document, Facts, Paragraph, Section, Table, shown
from judgekit.report.markup import element, joined, scrolling, text
from judgekit.report.plots import draw


def as_html(document: Document) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    allowed = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{allowed}'; base-uri 'none'; form-action 'none'"
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{text(document.title)}</title>
<style>{style}</style>
<main>
<header>{element("h1", document.title)}{element("p", document.subtitle)}</header>
{"".join(map(_section, document.sections))}</main>
</html>"""
    # In ASCII it survives any console's encoding on its way to a file.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _section(section: Section) -> str:
    blocks = shown(section)
    body = "\n".join(map(_block, blocks))
    if all(isinstance(block, Card) for block in blocks):
        return body
    if section.detail:
        return f'<details class="section">{element("summary", section.title)}{body}</details>\n'
    return f'<section class="section">{section.title and element("h2", section.title)}{body}</section>\n'


def _block(block: Block) -> str:
    match block:
        case Paragraph(words, tone):
            return f'<p class="{tone}">{text(words)}</p>'
        case Bullets(items):
            return f"<ul>{joined('li', items)}</ul>"
        case Facts(entries):
            return (
                f"<dl>{''.join(element('dt', name) + element('dd', value) for name, value in entries)}</dl>"
            )
        case Table():
            return _table(block.filled())
        case Card(key, title, parts):
            heading = f'<header>{element("h3", title)}<a href="#closed">Close</a></header>'
            return f'<aside id="{text(key)}">{heading}{"".join(map(_block, parts))}</aside>'
        case _:
            return draw(block)


def _table(table: Table) -> str:
    def row(tag: str, cells: list[str]) -> str:
        words = "".join(f'<{tag} class="words">{text(cell)}</{tag}>' for cell in cells[: table.left])
        return f"<tr>{words}{joined(tag, cells[table.left :])}</tr>\n"

    body = "".join(row("td", list(cells)) for cells in table.rows)
    head = row("th", list(table.headings))
    return scrolling(f'<table class="figures"><thead>{head}<tbody>{body}</table>')
