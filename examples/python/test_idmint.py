"""Checks idmint.py against the test vectors. Run it with: python3 test_idmint.py"""

import json
import unittest
from datetime import datetime
from pathlib import Path
from uuid import UUID

import idmint

VECTORS = json.loads((Path(__file__).parent / "../../vectors/vectors.json").read_text())
MASKS = {"masked": (int, idmint.mask, idmint.unmask), "masked-uuid": (UUID, idmint.mask_uuid, idmint.unmask_uuid)}
TIMES = {
    "lustid": (int, idmint.lustid_time),
    "short": (int, idmint.snowflake_time),
    "snowflake": (int, idmint.snowflake_time),
    "uuid": (UUID, idmint.uuid_time),
}


class Vectors(unittest.TestCase):
    def cases(self, section, form):
        cases = [case for case in VECTORS[section] if case["form"] == form and "layout" not in case]
        self.assertTrue(cases)
        return cases

    def test_masks(self):
        for form, (to_id, mask, unmask) in MASKS.items():
            write = lambda case: mask(to_id(case["id"]), case["prefix"], idmint.parse_keys(case["keys"]))
            read = lambda case: unmask(case["text"], case["prefix"], idmint.parse_keys(case["keys"]))
            for case in self.cases("valid", form):
                self.assertEqual(write(case), case["text"], case)
            for case in self.cases("valid", form) + self.cases("also_read", form):
                self.assertEqual(read(case), to_id(case["id"]), case)
            for section, convert in ("refused_text", read), ("refused_ids", write):
                for case in self.cases(section, form):
                    with self.assertRaises(ValueError, msg=case):
                        convert(case)

    def test_keys(self):
        for case in VECTORS["refused_keys"]:
            with self.assertRaisesRegex(ValueError, "^want mask keys", msg=case):
                idmint.parse_keys(case["keys"])

    def test_times(self):
        for form, (to_id, time) in TIMES.items():
            for case in self.cases("valid", form):
                if "time" in case:
                    self.assertEqual(time(to_id(case["id"])), datetime.fromisoformat(case["time"].replace("Z", "+00:00")), case)
                else:
                    self.assertIsNone(time(to_id(case["id"])), case)


if __name__ == "__main__":
    unittest.main()
