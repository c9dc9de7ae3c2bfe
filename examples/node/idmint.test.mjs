// Checks idmint.mjs against the test vectors. Run it with: node idmint.test.mjs

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";

import * as idmint from "./idmint.mjs";

const vectors = JSON.parse(readFileSync(new URL("../../vectors/vectors.json", import.meta.url)));

function cases(section, form) {
  const found = vectors[section].filter((c) => c.form === form && !c.layout);
  assert.ok(found.length > 0);
  return found;
}

for (const [form, toId, mask, unmask] of [
  ["masked", BigInt, idmint.mask, idmint.unmask],
  ["masked-uuid", String, idmint.maskUuid, idmint.unmaskUuid],
]) {
  test(form, () => {
    const write = (c) => mask(toId(c.id), c.prefix, idmint.parseKeys(c.keys));
    const read = (c) => unmask(c.text, c.prefix, idmint.parseKeys(c.keys));
    for (const c of cases("valid", form)) assert.equal(write(c), c.text);
    for (const c of [...cases("valid", form), ...cases("also_read", form)]) assert.equal(read(c), toId(c.id));
    for (const c of cases("refused_text", form)) assert.throws(() => read(c), RangeError, c.why);
    for (const c of cases("refused_ids", form)) assert.throws(() => write(c), RangeError, c.why);
  });
}

test("a Number, which may have been rounded, is refused", () => {
  assert.throws(() => idmint.mask(65727917098795013, "ord", idmint.parseKeys("00".repeat(16))), /BigInt/);
});

test("keys", () => {
  for (const c of vectors.refused_keys) assert.throws(() => idmint.parseKeys(c.keys), /want mask keys/, c.why);
});

for (const [form, toId, time] of [
  ["lustid", BigInt, idmint.lustidTime],
  ["short", BigInt, idmint.snowflakeTime],
  ["snowflake", BigInt, idmint.snowflakeTime],
  ["uuid", String, idmint.uuidTime],
]) {
  test(`the time of a ${form}`, () => {
    for (const c of cases("valid", form)) assert.equal(time(toId(c.id))?.toISOString(), c.time);
  });
}
