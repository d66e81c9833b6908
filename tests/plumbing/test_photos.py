import random
from io import BytesIO
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image

from plumbing.photos import LONGEST_SIDE, MAX_PHOTO_BYTES, prepare_photo

HEIC = (Path(__file__).parent / "samples" / "sideways.heic").read_bytes()  # Made like `sideways_photo`.


def encode(image, format, **options):
    image.save(output := BytesIO(), format, **options)
    return output.getvalue()


def sideways_photo(format="JPEG"):
    """Upright, it is 64 by 128, red above and blue below."""
    image, exif = Image.new("RGB", (128, 64), "blue"), Image.Exif()
    image.paste("red", (0, 0, 64, 64))
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Make: "Phonemaker"})
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (23.0, 33.0, 1.0)})
    return encode(image, format, exif=exif, xmp=b"<x>Phonemaker</x>", comment="Phonemaker")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIC"])
def test_a_photo_comes_out_upright_and_without_its_metadata(format):
    content, name = prepare_photo(HEIC if format == "HEIC" else sideways_photo(format), f"IMG_1.{format}")
    image = Image.open(BytesIO(content))
    assert (name, image.format) == (("IMG_1.png", "PNG") if format == "PNG" else ("IMG_1.jpg", "JPEG"))
    assert image.size == (64, 128)
    assert image.getpixel((32, 10))[0] > 200 > image.getpixel((32, 118))[0]
    assert not image.getexif()
    assert b"Phonemaker" not in content


def test_the_hardest_photo_to_compress_still_fits():
    noise = Image.frombytes("RGB", (2600, 2600), random.Random(1).randbytes(2600 * 2600 * 3))
    original = encode(noise, "JPEG", quality=95)
    content, _name = prepare_photo(original, "a.jpg")
    assert len(content) <= MAX_PHOTO_BYTES < len(original)
    assert Image.open(BytesIO(content)).size == (LONGEST_SIDE, LONGEST_SIDE)


@pytest.mark.parametrize(
    ("image", "format", "shade"),
    [
        (Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "WEBP", 255),
        (Image.new("CMYK", (8, 8), (0, 0, 0, 255)), "JPEG", 0),
        (Image.new("I;16", (8, 8), 128 * 256), "PNG", 128),
        (Image.new("P", (8, 8)), "PNG", 0),
    ],
)
def test_every_kind_of_colour_becomes_the_8_bit_rgb_that_whatsapp_takes(image, format, shade):
    content, _name = prepare_photo(encode(image, format), "a")
    assert Image.open(BytesIO(content)).getpixel((4, 4)) == (shade, shade, shade)


@pytest.mark.parametrize("content", [b"%PDF-1.7 menu", b"", b"<svg/>"])
def test_another_file_is_left_alone(content):
    assert prepare_photo(content, "a.jpg") == (content, "a.jpg")


def test_a_cut_or_enormous_picture_is_refused_in_plain_words():
    for cut in (sideways_photo()[:-20], sideways_photo()[:60], HEIC[:-20], HEIC[:60]):
        with pytest.raises(ValidationError, match="damaged"):
            prepare_photo(cut, "a.jpg")
    with pytest.raises(ValidationError, match="too many pixels"):
        prepare_photo(encode(Image.new("1", (8000, 8000)), "PNG"), "a.png")


def test_a_64_megapixel_jpeg_is_taken_unless_it_must_be_decoded_whole():
    large = Image.new("L", (9248, 6936))
    assert Image.open(BytesIO(prepare_photo(encode(large, "JPEG"), "a.jpg")[0])).width == LONGEST_SIDE
    with pytest.raises(ValidationError, match="too many pixels"):
        prepare_photo(encode(large, "JPEG", progressive=True), "a.jpg")
