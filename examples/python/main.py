"""Usage: IDMINT_MASK_KEY=... python3 main.py [URL of "idmint serve lustid"]"""

import os
import sys
import uuid

import idmint

keys = idmint.parse_keys(os.environ.get("IDMINT_MASK_KEY", ""))

for id in idmint.fetch_ids(sys.argv[1] if sys.argv[1:] else "http://127.0.0.1:7410", 2):
    text = idmint.mask(id, "ord", keys)
    print(text, idmint.unmask(text, "ord", keys), idmint.lustid_time(id).isoformat())

id = uuid.UUID("017f22e2-79b0-7cc3-98c4-dc0c0c07398f")
text = idmint.mask_uuid(id, "usr", keys)
print(text, idmint.unmask_uuid(text, "usr", keys), idmint.uuid_time(id).isoformat())
