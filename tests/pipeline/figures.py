"""Reading figures back, with an XML parser and with Poppler."""

import re
import subprocess
import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd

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
            points = outline_of(node)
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


def discs(svg):
    """The centre, radius and fill of each disc, in the order drawn."""
    found = []
    nodes = [node for node in ElementTree.fromstring(svg).iter(f"{SVG}path") if is_disc(node)]
    for node, box in zip(nodes, shapes(svg, curved=True)):
        percents = re.findall(r"[\d.]+(?=%)", node.get("fill") or node.get("style"))[:3]
        fill = "#" + "".join(f"{round(float(part) * 2.55):02x}" for part in percents)
        found.append((*(box[:2] + box[2:]) / 2, (box[2] - box[0]) / 2, fill))
    return pd.DataFrame(found, columns=["x", "y", "radius", "fill"])


def is_disc(node):
    return "Z" in node.get("d") and "C" in node.get("d")


def places(svg):
    """The x and y at which each line of text is anchored; the first, if it comes twice."""
    nodes = reversed(list(ElementTree.fromstring(svg).iter(f"{SVG}text")))
    numbers = ((node.text, re.findall(r"-?[\d.]+", node.get("transform"))) for node in nodes)
    return {text: (float(at[0]), float(at[1])) for text, at in numbers}


def dashes(svg):
    """Left, top, right and bottom of each dashed line."""
    boxes = []
    for node in ElementTree.fromstring(svg).iter(f"{SVG}path"):
        if "dasharray" in str(node.attrib):
            points = outline_of(node)
            boxes.append([*points.min(0), *points.max(0)])
    return np.array(boxes)


def outline_of(node):
    points = np.array(re.findall(r"-?[\d.]+", node.get("d")), float).reshape(-1, 2)
    return points + np.array(re.findall(r"-?[\d.]+", node.get("transform", "0 0"))[-2:], float)


def lines(svg):
    """The points of each open path."""
    paths = ElementTree.fromstring(svg).iter(f"{SVG}path")
    return [outline_of(node) for node in paths if "Z" not in node.get("d")]
