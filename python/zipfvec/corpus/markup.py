"""The text that a reader sees: pages go through a parser, and other text loses only its tags."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

_INLINE = """
    a abbr b bdi bdo big cite code del dfn em font i ins kbd mark nobr samp small span strike strong
    sub sup time tt u var wbr
"""
_ELEMENTS = f"""{_INLINE}
    address area article aside audio base blockquote body br button canvas caption center col
    colgroup dd details div dl dt embed fieldset figcaption figure footer form h[1-6] head header hr
    html iframe img input label legend li link main meta nav noscript object ol option p param
    picture pre q rp rt ruby s script section select source style summary svg table tbody td
    textarea tfoot th thead title tr ul video
"""
_WITHIN_WORDS = frozenset([*_INLINE.split(), "s", "hi", "emph", "italic", "bold"])
"""For the parser, with XML's. In other text, ``<s>`` marks a sentence."""
_SWITCH = "allowfullscreen|async|autoplay|checked|controls|defer|disabled|hidden|nowrap|selected"
# Other attributes need a value, or `a<b and c>d` would hold a tag.
_ATTRIBUTE = rf"""[ \t]+(?:[\w:.-]+ ?= ?(?:"[^"\n]*"|'[^'\n]*'|[^\s"'<>]+)|{_SWITCH})"""
_TAG = rf"</?(?:%s)(?:{_ATTRIBUTE}){{0,50}}[ \t]*/?>"
TAG = re.compile(_TAG % "|".join(_ELEMENTS.split()), re.I)
INLINE_TAG = re.compile(_TAG % "|".join(_INLINE.split()) + "(?:(?<!</a>)|(?!<a))", re.I)
ENTITY = re.compile(r"&#?\w{1,32};")

_PREAMBLE = r"\s*(?:(?:<!--(?:(?!-->).)*-->|<\?[^<>]*>)\s*)*"
_ROOT = r"<(?:!doctype\s+html|html)(?:\s[^<>]*)?>"
# Words may stand before a page, as a server's headers do, if more tags show that it is one.
_PAGE_START = re.compile(
    rf"{_PREAMBLE}{_ROOT}|[^<]{{1,2000}}{_ROOT}\s*<(?:html|head|body|!--)", re.I | re.S
)
_FIRST_TAG = re.compile(
    rf"""{_PREAMBLE}<([a-z][\w:-]*)(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*)?/?>""", re.I | re.S
)
_LAST_TAG = re.compile(r"</[a-z][\w:-]*\s*>\s*(?:<!--[^<>]*-->\s*)*", re.I)


class Visible(str):
    """Text whose markup has been read. What looks like markup in it is text."""


class _Page(HTMLParser):
    def __init__(self, is_xml: bool) -> None:
        super().__init__()
        self.seen: list[str] = []
        self._is_xml, self._is_hidden, self._follows_tag = is_xml, False, False
        if is_xml:  # It has no elements whose content is raw text.
            vars(self).update(CDATA_CONTENT_ELEMENTS=(), RCDATA_CONTENT_ELEMENTS=())

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_hidden = tag in ("script", "style") and not self._is_xml

    def handle_endtag(self, tag: str) -> None:
        """Links and sentences that touch another tag are apart, and so are all elements of XML."""
        is_apart = self._follows_tag and (self._is_xml or tag in ("a", "s"))
        is_inline = tag in _WITHIN_WORDS and not is_apart
        self.seen.append("" if is_inline else " ")
        self._is_hidden, self._follows_tag = False, True

    def handle_data(self, data: str) -> None:
        self.seen.append("" if self._is_hidden else data)
        self._follows_tag = False

    def parse_html_declaration(self, i: int) -> int:
        """A browser takes ``<![`` for a comment, where Python's parser may raise."""
        if self.rawdata.startswith("<![CDATA[", i):
            if (end := self.rawdata.find("]]>", i)) < 0:
                return -1
            self.handle_data(self.rawdata[i + len("<![CDATA[") : end])
            return end + len("]]>")
        is_marked = self.rawdata.startswith("<![", i)
        return self.parse_bogus_comment(i) if is_marked else super().parse_html_declaration(i)


def markup_of(start: str, ending: str) -> str | None:
    """A file's, which is "html" or "xml"."""
    if ending in (".html", ".htm", ".xhtml") or _PAGE_START.match(start):
        return "html"
    return "xml" if ending == ".xml" or start.startswith("<?xml") else None


def page_text(pieces: Iterable[str], is_xml: bool = False) -> Iterator[str]:
    """A page without its tags, comments, scripts and styles, a piece at a time."""
    page = _Page(is_xml)
    for piece in pieces:
        page.feed(piece)
        yield "".join(page.seen)
        page.seen.clear()
    page.feed(" ")  # Not `close`, which takes quadratic time on markup that never ends.
    yield "".join(page.seen).rstrip(" ")


def visible_text(text: str) -> str:
    """A text that opens with a tag and closes with an end tag is a part of a page."""
    if isinstance(text, Visible):
        return text
    if "<" in text:
        kind = markup_of(text, "")
        if (
            not kind
            and _LAST_TAG.fullmatch(text, text.rfind("</"))
            and (tag := _FIRST_TAG.match(text))
        ):
            kind = "html" if "-" in tag[1] or TAG.match(f"<{tag[1]}>") else "xml"
        if kind:
            return "".join(page_text([text], kind == "xml"))
        text = TAG.sub(" ", INLINE_TAG.sub("", text))
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
