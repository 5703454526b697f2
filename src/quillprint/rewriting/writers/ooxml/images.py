"""Decode raster images and encode only their displayed pixels."""

import io
import warnings
from typing import NamedTuple

from PIL import ExifTags, Image, ImageCms, ImageOps

from quillprint.corpus.documents import UnreadableError

MAX_IMAGE_PIXELS = 80_000_000
MAX_DOCUMENT_PIXELS = 1_000_000_000
# Pillow's other decoders include some that start external programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_JPEG_QUALITY = 92
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError)
# EXIF orientation to the clockwise rotation, in degrees, that makes the image upright.
_ROTATIONS = {3: 180, 6: 90, 8: 270}


class Placement(NamedTuple):
    """``crop`` is the fraction cut at the left, top, right and bottom. ``rotation`` is degrees."""

    crop: tuple[float, ...] = (0, 0, 0, 0)
    rotation: float = 0


class EncodedImage(NamedTuple):
    """``axes_swapped`` says whether the EXIF orientation exchanged width and height."""

    data: bytes
    extension: str
    is_landscape: bool = False
    axes_swapped: bool = False


class ImageEncoder:
    """Encodes the images of one document, up to ``MAX_DOCUMENT_PIXELS`` in total."""

    def __init__(self) -> None:
        self._pixel_count = 0

    def encode_image(self, data: bytes, placement: Placement) -> EncodedImage | None:
        """Return the first frame as PNG or JPEG, or None if ``data`` cannot be decoded."""
        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(io.BytesIO(data), formats=_FORMATS)
                pixel_count = image.width * image.height
                self._pixel_count += pixel_count
                if pixel_count <= MAX_IMAGE_PIXELS and self._pixel_count <= MAX_DOCUMENT_PIXELS:
                    return _encode_pixels(image, placement)
        except Image.DecompressionBombError:
            pass
        except _DECODING_ERRORS:
            return None
        raise UnreadableError(
            f"its pictures exceed the limit of {MAX_IMAGE_PIXELS:,} pixels each or "
            f"{MAX_DOCUMENT_PIXELS:,} in total. Reduce their resolution, or remove them."
        )


def create_placeholder() -> EncodedImage:
    output = io.BytesIO()
    Image.new("RGB", (8, 8), "lightgray").save(output, "PNG")
    return EncodedImage(output.getvalue(), "png")


def _encode_pixels(image: Image.Image, placement: Placement) -> EncodedImage:
    is_jpeg = image.format in ("JPEG", "MPO")
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    # Word expresses the orientation as a rotation of the frame, which must not be applied twice.
    needs_transpose = _ROTATIONS.get(orientation) != placement.rotation
    if needs_transpose:
        ImageOps.exif_transpose(image, in_place=True)
    if any(placement.crop):
        left, top, right, bottom = placement.crop
        x = min(round(left * image.width), image.width - 1)
        y = min(round(top * image.height), image.height - 1)
        end_x, end_y = round((1 - right) * image.width), round((1 - bottom) * image.height)
        image = image.crop((x, y, max(end_x, x + 1), max(end_y, y + 1)))
    image = _convert_to_srgb(image)
    if image.mode == "RGBA":  # A fully transparent pixel can still hold a color.
        image.paste((0, 0, 0, 0), mask=image.getchannel("A").point([255] + [0] * 255))
    # A new image inherits neither the source's ``info`` nor its encoder settings.
    pixels = Image.new(image.mode, image.size)
    pixels.paste(image)
    output = io.BytesIO()
    if is_jpeg:
        pixels.save(output, "JPEG", quality=_JPEG_QUALITY)
    else:
        pixels.save(output, "PNG")
    return EncodedImage(
        output.getvalue(),
        "jpeg" if is_jpeg else "png",
        is_landscape=pixels.width > pixels.height,
        axes_swapped=needs_transpose and orientation in (5, 6, 7, 8),
    )


def _convert_to_srgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if (profile := image.info.get("icc_profile")) and image.mode in (mode, "CMYK"):
        try:
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode)
            return converted or image
        except ImageCms.PyCMSError:
            pass  # Viewers ignore an invalid profile too.
    return image if image.mode == mode else image.convert(mode)
