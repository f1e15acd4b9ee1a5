"""Reading figures back, with an XML parser and with Poppler."""

import re
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"
XHTML = "{http://www.w3.org/1999/xhtml}"


def texts(svg):
    """The lines of text in an SVG, given as bytes."""
    return [node.text or "" for node in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def shapes(svg, curved):
    """Left, top, right and bottom of each closed path, in the order drawn."""
    boxes = []
    for node in ElementTree.fromstring(svg).iter(f"{SVG}path"):
        outline = node.get("d")
        if "Z" in outline and ("C" in outline) == curved:
            points = np.array(re.findall(r"-?[\d.]+", outline), float).reshape(-1, 2)
            points += np.array(re.findall(r"-?[\d.]+", node.get("transform", "0 0"))[-2:], float)
            boxes.append([*points.min(0), *points.max(0)])
    return np.array(boxes)


def pixels(pdf, dpi=144):
    """A PDF's page as rows of red, green and blue."""
    image = subprocess.check_output(["pdftoppm", "-r", str(dpi), pdf])
    _, size, _, data = image.split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, np.uint8).reshape(height, width, 3).astype(int)


def layout_faults(pdf):
    """The words of a PDF that overlap another or leave the page, as Poppler sees them."""
    tree = ElementTree.fromstring(subprocess.check_output(["pdftotext", "-bbox", pdf, "-"]))
    page = next(tree.iter(f"{XHTML}page"))
    size = np.array([page.get("width"), page.get("height")], float)
    words = list(page)
    assert words, "the figure has no text"
    low = np.array([[word.get("xMin"), word.get("yMin")] for word in words], float)
    high = np.array([[word.get("xMax"), word.get("yMax")] for word in words], float)
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    overlaps = (shared > 0.1).all(axis=2).sum(axis=1) > 1
    outside = (low < 0).any(axis=1) | (high > size).any(axis=1)
    return [word.text for word, bad in zip(words, overlaps | outside) if bad]
