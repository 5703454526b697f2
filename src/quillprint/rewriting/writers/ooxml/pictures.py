"""Replace the image behind each DrawingML or VML picture with a newly encoded one."""

import re

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.readers.docx.package import Package
from quillprint.rewriting.writers.ooxml.images import (
    EncodedImage,
    ImageEncoder,
    Placement,
    create_placeholder,
)
from quillprint.rewriting.writers.ooxml.report import RebuildReport

_ROTATION_UNITS_PER_DEGREE = 60_000
_CROP_SIDES = {"l": "cropleft", "t": "croptop", "r": "cropright", "b": "cropbottom"}


class PictureConverter:
    def __init__(self, package: Package, report: RebuildReport) -> None:
        self._package, self._report = package, report
        self._encoder = ImageEncoder()
        self._cache: dict[tuple[str, Placement], EncodedImage | None] = {}

    def convert_picture(self, reference: Element, part_name: str | None) -> EncodedImage:
        """Encode ``part_name`` as displayed by ``reference``, an ``a:blip`` or ``v:imagedata``.

        The source tree's crop and frame size are adjusted to fit the new image.
        """
        if part_name is None:
            self._report.lost.add("linked pictures (now gray boxes)")
            return create_placeholder()
        transform = reference.find("../../{*}spPr/{*}xfrm")
        rotation = 0 if transform is None else _parse_number(transform.get("rot", ""))
        placement = Placement(_extract_crop(reference), rotation / _ROTATION_UNITS_PER_DEGREE % 360)
        key = part_name, placement
        if key not in self._cache:
            self._cache[key] = self._encoder.encode_image(self._package.read(part_name), placement)
        if (image := self._cache[key]) is None:
            self._report.lost.add("vector or damaged pictures (now gray boxes)")
            return create_placeholder()
        self._report.removed.add("picture metadata and file names")
        if any(placement.crop):
            self._report.removed.add("cropped parts of pictures")
        elif image.axes_swapped and transform is not None:
            _match_frame_orientation(transform, image.is_landscape)
        return image


def _parse_number(value: str) -> float:
    match = re.match(r"-?(?:\d{1,10}(?:\.\d+)?|\.\d+)", value)
    return float(match[0]) if match else 0


def _extract_crop(reference: Element) -> tuple[float, ...]:
    """Return the cropped fractions, and remove them from ``a:srcRect``. Padding stays there."""
    if get_local_name(reference) == "imagedata":
        values = [reference.get(name, "") for name in _CROP_SIDES.values()]
        fractions = [_parse_number(v) / (65_536 if v.endswith("f") else 1) for v in values]
    elif (rectangle := reference.find("../{*}srcRect")) is not None:
        values = [rectangle.get(side, "") for side in _CROP_SIDES]
        fractions = [_parse_number(v) / (100 if v.endswith("%") else 100_000) for v in values]
        for side, fraction in zip(_CROP_SIDES, fractions, strict=True):
            if fraction > 0:
                del rectangle.attrib[side]
    else:
        return Placement().crop
    return tuple(min(max(fraction, 0), 1) for fraction in fractions)


def _match_frame_orientation(transform: Element, is_landscape: bool) -> None:
    """Swap the sides of a frame that was sized for the stored pixels, not the upright ones."""
    for extent in (transform.find("{*}ext"), transform.find("../../../../../{*}extent")):
        if extent is not None:
            width, height = extent.get("cx", "0"), extent.get("cy", "0")
            if (_parse_number(width) > _parse_number(height)) != is_landscape:
                extent.attrib.update({"cx": height, "cy": width})
