"""Markdown as GitHub shows it."""

from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options


def to_html(markdown):
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES | Options.CMARK_OPT_HARDBREAKS
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags = []
        """Every opening and closing tag, and every HTML comment, in order."""
        self.links = []
        self.prose = []
        """The text nodes outside code, where GitHub looks for mentions and references."""
        self.code = []
        self.text = ""
        self.unfolded = ""
        self._open = []
        self.feed(to_html(markdown))
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]
        if tag not in ("br", "hr", "img"):
            self._open.append(tag)

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")
        if tag in self._open:
            del self._open[len(self._open) - 1 - self._open[::-1].index(tag) :]

    def handle_comment(self, data):
        self.tags.append(f"<!--{data}-->")

    def handle_data(self, data):
        (self.code if "code" in self._open else self.prose).append(data)
        self.text += data
        if self._open.count("details") <= ("summary" in self._open):
            self.unfolded += data
