import base64

from tests.support.peers import Answer

OGG = b"OggS\x00\x02" + bytes(range(40))
PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(40))


def inline(content, media_type="application/octet-stream"):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def voice(**fields):
    return {"type": "audio", "url": inline(OGG, "audio/ogg; codecs=opus"), **fields}


def photo(content=PNG, **fields):
    return {"type": "image", "url": inline(content, "image/jpeg"), **fields}


def heard(text):
    return Answer(200, {"text": text})
