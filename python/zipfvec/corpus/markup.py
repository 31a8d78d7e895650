"""The text that a reader sees: pages go through a parser, and other text loses only its tags."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

_ELEMENTS = """
    a abbr address area article aside audio b base bdi bdo big blockquote body br button canvas
    caption center cite code col colgroup dd del details dfn div dl dt em embed fieldset figcaption
    figure font footer form h[1-6] head header hr html i iframe img input ins kbd label legend li
    link main mark meta nav noscript object ol option p param picture pre q rp rt ruby s samp script
    section select small source span strike strong style sub summary sup svg table tbody td textarea
    tfoot th thead time title tr tt u ul var video wbr
"""
_SWITCHES = "allowfullscreen async autoplay checked controls defer disabled hidden nowrap selected"
_ELEMENT, _SWITCH = ("|".join(names.split()) for names in (_ELEMENTS, _SWITCHES))
# Other attributes need a value, or `a<b and c>d` would hold a tag.
_ATTRIBUTE = rf"""[ \t]+(?:[\w:.-]+ ?= ?(?:"[^"\n]*"|'[^'\n]*'|[^\s"'<>]+)|{_SWITCH})"""
TAG = re.compile(rf"</?(?:{_ELEMENT})(?:{_ATTRIBUTE}){{0,50}}[ \t]*/?>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w{1,32};")
PAGE_START = re.compile(r"\s*(<\?xml[^<>]*>\s*)?<(!doctype\s+html|html)[\s>]", re.IGNORECASE)
PAGE_ENDINGS = (".html", ".htm", ".xhtml")


class Visible(str):
    """Text whose markup has been read. What looks like markup in it is text."""


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.seen: list[str] = []
        self._is_hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_hidden = tag in ("script", "style")
        self.seen.append(" ")

    def handle_endtag(self, tag: str) -> None:
        self.handle_starttag("", None)

    def handle_data(self, data: str) -> None:
        self.seen.append("" if self._is_hidden else data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes ``<![`` for a comment, where Python's parser may raise."""
        return self.parse_bogus_comment(i)


def page_text(pieces: Iterable[str]) -> Iterator[str]:
    """A page without its tags, comments, scripts and styles, a piece at a time."""
    page = _Page()
    for piece in pieces:
        page.feed(piece)
        yield "".join(page.seen)
        page.seen.clear()
    page.feed(" ")  # Not `close`, which takes quadratic time on markup that never ends.
    yield "".join(page.seen).rstrip(" ")


def _is_page(text: str) -> bool:
    """A whole page, or a part that opens with a tag and closes with an end tag."""
    start, end = text.lstrip(), text.rfind("</")
    is_closed = end > 0 and TAG.fullmatch(text[end:].rstrip())
    return bool(PAGE_START.match(start) or (is_closed and TAG.match(start)))


def visible_text(text: str) -> str:
    if isinstance(text, Visible):
        return text
    if "<" in text:
        if _is_page(text):
            return "".join(page_text([text]))
        text = TAG.sub(" ", text)
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
