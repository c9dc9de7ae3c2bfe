"""idmint's ids in Python: fetch them from "idmint serve", read their time, and mask them.

A 64-bit id is an int, and a UUID is a uuid.UUID. Masks need the package cryptography.
"""

import hashlib
import json
import os
import re
import urllib.error
import urllib.request
from datetime import datetime, timedelta, timezone
from uuid import UUID

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes


def fetch_ids(url, n=1, token=None):
    """Returns n new ids from the service at url. After any failure it is safe to try again."""
    token = token or os.environ.get("IDMINT_SERVE_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(f"{url.rstrip('/')}/v1/ids?n={n}", headers=headers, method="POST")
    try:
        with urllib.request.urlopen(request, timeout=10) as reply:
            return [int(id) for id in json.load(reply)["ids"]]
    except urllib.error.HTTPError as e:
        raise OSError(f"idmint serve: {e.code} {e.read().decode().strip()}") from None


def lustid_time(id):
    """Returns when a LUSTID was made, or None for a key as small as a serial."""
    return _unix_ms(1767225600000 + (id >> 23) * 4) if id >= 2**43 else None


def snowflake_time(id):
    """Returns when a Short, or a Snowflake of the default layout, was made, or None as above."""
    return _unix_ms(1577836800000 + (id >> 22)) if id >= 2**43 else None


def uuid_time(id):
    """Returns when a UUID was made, or None if it is not of version 7."""
    return _unix_ms(id.int >> 80) if id.version == 7 else None


def _unix_ms(ms):
    return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(milliseconds=ms)


def parse_keys(text):
    """Returns the keys in the text of $IDMINT_MASK_KEY. The first masks, and all of them unmask."""
    padding = "(?:[^!-~]|[\"'`;])+"
    keys = [key for part in re.split("[,\r\n]", text) if (key := re.sub(f"^{padding}|{padding}$", "", part))]
    if not keys or not all(re.fullmatch("([0-9a-fA-F]{16}){2,4}", key) for key in keys):
        raise ValueError("want mask keys of 32, 48 or 64 hex digits, with commas between them")
    return [bytes.fromhex(key) for key in keys]


def mask(id, prefix, keys):
    """Returns the masked text of a 64-bit id."""
    if not 0 <= id < 2**63:
        raise ValueError("want an id from 0 to 2^63-1")
    return _write(prefix, _aes(keys[0]).encryptor().update(_tag(prefix) + id.to_bytes(8, "big")))


def unmask(text, prefix, keys):
    """Returns the 64-bit id of masked text, which must have the given prefix."""
    tag, sealed = _tag(prefix), _read(text, prefix, 22)
    for key in keys:
        block = _aes(key).decryptor().update(sealed)
        if block[:8] == tag and block[8] < 128:
            return int.from_bytes(block[8:], "big")
    raise ValueError(f"{text!r} was altered, or was not made under any of the keys")


# The package's aes_key_wrap has a fixed initial value, so these two take the 12 steps of RFC 3394
# themselves. In each step the id's halves change places, and the one in front goes through AES.


def mask_uuid(id, prefix, keys):
    """Returns the masked text of a UUID."""
    aes, a, front, back = _aes(keys[0]).encryptor(), _tag(prefix), id.bytes[:8], id.bytes[8:]
    for step in range(1, 13):
        block = aes.update(a + front)
        a, front, back = _xor(block[:8], step), back, block[8:]
    return _write(prefix, a + front + back)


def unmask_uuid(text, prefix, keys):
    """Returns the UUID of masked text, which must have the given prefix."""
    tag, sealed = _tag(prefix), _read(text, prefix, 33)
    for key in keys:
        aes, a, front, back = _aes(key).decryptor(), sealed[:8], sealed[8:16], sealed[16:]
        for step in range(12, 0, -1):
            block = aes.update(_xor(a, step) + back)
            a, front, back = block[:8], block[8:], front
        if a == tag:
            return UUID(bytes=front + back)
    raise ValueError(f"{text!r} was altered, or was not made under any of the keys")


_BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _aes(key):
    return Cipher(algorithms.AES(key), modes.ECB())  # one block at a time


def _xor(word, step):
    return word[:7] + bytes([word[7] ^ step])


def _tag(prefix):
    if not re.fullmatch("[a-z]([a-z_]{0,61}[a-z])?", prefix):
        raise ValueError(f"the prefix {prefix!r} is not 1 to 63 of a-z and _, with a letter first and last")
    return hashlib.sha256(prefix.encode()).digest()[:8]


def _write(prefix, sealed):
    words = [int.from_bytes(sealed[i : i + 8], "big") for i in range(0, len(sealed), 8)]
    return prefix + "_" + "".join(_BASE62[word // 62**i % 62] for word in words for i in range(10, -1, -1))


def _read(text, prefix, length):
    if not re.fullmatch(f"{prefix}_[0-9A-Za-z]{{{length}}}", text):
        raise ValueError(f"{text[:100]!r} is not {prefix}_ and {length} Base62 characters")
    sealed = b""
    for digits in re.findall(".{11}", text[-length:]):
        word = sum(_BASE62.index(digit) * 62**i for i, digit in enumerate(reversed(digits)))
        if word >= 2**64:
            raise ValueError(f"{text!r} was altered: 11 of its characters exceed 2^64-1")
        sealed += word.to_bytes(8, "big")
    return sealed
