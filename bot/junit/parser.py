"""Streams the test cases out of one XML file, in bounded memory.

It drives expat directly: libraries that build elements hold each one's whole text, and a test's
captured output can be hundreds of megabytes.
"""

import re
from collections.abc import Callable, Iterable
from xml.parsers import expat

from bot.junit.formats.base import Attributes, Case, FormatReader
from bot.junit.formats.dotnet import NUnit, XUnit
from bot.junit.formats.junit import JUnit
from bot.junit.formats.trx import Trx
from bot.junit.xml_text import as_utf_8

DEPTH_LIMIT = 50
TAG_LIMIT = 8 * 2**20
ELEMENT_LIMIT = 5_000_000
VOCABULARY_LIMIT = 100_000

_READERS: dict[str, type[FormatReader]] = {
    "testsuite": JUnit,
    "testsuites": JUnit,
    "test-run": NUnit,
    "test-results": NUnit,
    "assemblies": XUnit,
    "assembly": XUnit,
    "TestRun": Trx,
}
_NOT_READ = {
    "testng-results": "TestNG",
    "robot": "Robot Framework",
    "Catch": "Catch2",
    "Catch2TestRun": "Catch2",
    "doctest": "doctest",
    "TestLog": "Boost.Test",
    "TestCase": "Qt Test",
    "testExecutions": "SonarQube",
    "e:events": "Open Test Reporting",
}
_FIRST_TAG = re.compile(rb"<(?:!DOCTYPE )?([A-Za-z][\w:-]*)")
_HEAD_SIZE = 4096


class BadReport(Exception):
    """The message names the cause."""


class NotJUnit(BadReport):
    """Some other file. Beside real reports, it is passed over."""


class OtherXml(NotJUnit):
    """Its root element shows what it is."""


class UnreadableReport(BadReport):
    """It is a test report, so it may hold failures that nobody has seen."""


class ReportTooLarge(UnreadableReport):
    """Past a limit that all the files of a zip share."""


class CaseReader:
    """Reads any number of files, under limits that they share."""

    def __init__(self) -> None:
        self._elements = 0

    def read(self, chunks: Iterable[bytes], emit: Callable[[Case], None]) -> None:
        """A suite's output comes after its cases, so a `Fault` is whole only once this returns."""
        file = _XmlFile(emit)
        try:
            for chunk in as_utf_8(chunks):
                self._elements += file.feed(chunk)
                if self._elements > ELEMENT_LIMIT:
                    raise ReportTooLarge(f"the report has over {ELEMENT_LIMIT:,} elements")
            file.feed(b"", is_last=True)
        except expat.ExpatError as error:
            raise file.refusal(f"it is not well-formed XML ({error})") from None
        except (LookupError, UnicodeError) as error:
            raise UnreadableReport(f"its text cannot be decoded ({error})") from None


class _XmlFile:
    def __init__(self, emit: Callable[[Case], None]) -> None:
        self._emit = emit
        self._document: FormatReader | None = None
        self._head = b""
        self._fed = self._elements = 0
        self._parser = expat.ParserCreate("utf-8")
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.StartDoctypeDeclHandler = self._doctype

    def feed(self, chunk: bytes, *, is_last: bool = False) -> int:
        """Returns how many elements it had."""
        self._head, self._elements = self._head or chunk[:_HEAD_SIZE], 0
        self._parser.Parse(chunk, is_last)
        self._fed += len(chunk)
        if not is_last and self._fed - self._parser.CurrentByteIndex > TAG_LIMIT:
            raise self.refusal(f"it has a tag of over {TAG_LIMIT >> 20} MiB")
        if sum(len(name or "") for name in self._parser.intern) > VOCABULARY_LIMIT:
            raise self.refusal("it has too many kinds of element and attribute")
        if self._document and self._document.problem:
            raise self.refusal(self._document.problem)
        return self._elements

    def refusal(self, cause: str) -> BadReport:
        root = found[1].decode() if (found := _FIRST_TAG.search(self._head)) else ""
        is_report = self._document or (root in _READERS and root != "assembly")
        return UnreadableReport(cause) if is_report else NotJUnit(cause)

    def _doctype(self, _name: str, _system: object, _public: object, declares: bool) -> None:
        if declares:
            raise self.refusal("it declares entities or other markup in its DOCTYPE")

    def _start(self, tag: str, attributes: Attributes) -> None:
        document = self._document or self._open(tag, attributes)
        self._elements += 1
        if len(document.tags) == DEPTH_LIMIT:
            raise self.refusal(f"its elements are nested over {DEPTH_LIMIT} deep")
        document.enter(tag, attributes)

    def _open(self, root: str, attributes: Attributes) -> FormatReader:
        if root in _NOT_READ:
            raise UnreadableReport(f"it is {_NOT_READ[root]}'s XML, which is not read")
        # Maven's descriptors and Windows' manifests are called `assembly` too.
        if root not in _READERS or (root == "assembly" and "total" not in attributes):
            raise OtherXml("its root element is not that of JUnit, TRX, NUnit or xUnit.net")
        self._document = document = _READERS[root](self._emit)
        self._parser.EndElementHandler = document.leave
        self._parser.CharacterDataHandler = document.text
        return document
