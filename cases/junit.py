"""Results as the JUnit XML that build servers read."""

import re
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cases.results import Result

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(results: Mapping[str, Sequence[Result]], errors: Mapping[str, str]) -> bytes:
    """Both are by line. One whose cases could not be run gets a test that ends in an error."""
    root = Element("testsuites")
    for line, found in results.items():
        states = [result.state for result in found]
        suite = _suite(root, line, tests=len(found), failures=states.count("failed"), skipped=states.count("off"))
        for result in found:
            test = _test(suite, line, result.name, result.seconds)
            if result.state == "off":
                SubElement(test, "skipped", message="It is switched off.")
            elif result.differences:
                _fault(test, "failure", result.differences)
    for line, error in errors.items():
        _fault(_test(_suite(root, line, tests=1, errors=1), line, "The files can be read", 0), "error", [error])
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _suite(root: Element, line: str, **counts: int) -> Element:
    numbers = {name: str(counts.get(name, 0)) for name in ("tests", "failures", "errors", "skipped")}
    return SubElement(root, "testsuite", {"name": _storable(line), **numbers})


def _test(suite: Element, line: str, name: str, seconds: float) -> Element:
    return SubElement(suite, "testcase", classname=_storable(line), name=_storable(name), time=f"{seconds:.3f}")


def _fault(test: Element, tag: str, texts: Sequence[str]) -> None:
    SubElement(test, tag, message=_storable(texts[0])).text = _storable("\n".join(texts))


def _storable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
