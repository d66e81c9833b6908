"""Makes an uploaded photo fit to send: upright, small enough, in a common format, and without its location."""

import threading
from io import BytesIO
from pathlib import PurePath
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

if TYPE_CHECKING:  # Pillow and its HEIF plug-in are large, so they are imported at the first upload.
    from PIL import Image

MAX_PHOTO_BYTES = 5_000_000  # What WhatsApp takes.
LONGEST_SIDE = 2560

_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF")
_MOST_PIXELS = 52_000_000  # A phone's full 50 megapixels. A JPEG may have more, as it is decoded at a smaller size.
_one_at_a_time = threading.Lock()  # A decoded photo takes up to 200 MB.


def prepare_photo(content: bytes, name: str) -> tuple[bytes, str]:
    """A photo as a JPEG or a PNG with no metadata, and its name to match. Any other file comes back as it is."""
    from PIL import Image

    if not _is_photo(content):
        return content, name
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as image, _one_at_a_time:
            prepared, ending = _encode(image)
    except Image.DecompressionBombError:
        raise ValidationError(_("That picture has too many pixels. Choose a smaller one."), code="too_large") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise ValidationError(_("That picture is damaged. Take it or save it again."), code="damaged") from None
    return prepared, f"{PurePath(name).stem or 'photo'}.{ending}"


def _is_photo(content: bytes) -> bool:
    """By its first bytes, so that one that cannot be opened is refused, and not passed on with its location."""
    from pi_heif import register_heif_opener
    from PIL import Image

    register_heif_opener()
    Image.init()
    return any((accepts := Image.OPEN[name][1]) and accepts(content[:16]) for name in _FORMATS)


def _encode(image: "Image.Image") -> tuple[bytes, str]:
    from PIL import Image, ImageOps

    is_png = image.format == "PNG"
    scale = min(1, LONGEST_SIDE / max(image.size))
    if not image.info.get("progressive"):  # Such a JPEG is held whole in memory, whatever size is asked for.
        image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    if image.width * image.height > _MOST_PIXELS:
        raise Image.DecompressionBombError
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    if image.mode == "I;16":
        image = image.point(lambda value: value / 256)
    if image.mode != "RGB" or image.has_transparency_data:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    image.info.clear()
    if is_png and len(png := _save(image, "PNG", icc_profile=profile)) <= MAX_PHOTO_BYTES:
        return png, "png"  # Keeps a screenshot's text sharp.
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    jpeg = _save(image, "JPEG", quality=85, icc_profile=profile)
    return jpeg if len(jpeg) <= MAX_PHOTO_BYTES else _save(image, "JPEG", quality=60), "jpg"


def _save(image: "Image.Image", format: str, **options: object) -> bytes:
    image.save(output := BytesIO(), format, **options)
    return output.getvalue()
