// Usage: IDMINT_MASK_KEY=... node main.mjs [URL of "idmint serve lustid"]

import * as idmint from "./idmint.mjs";

const keys = idmint.parseKeys(process.env.IDMINT_MASK_KEY);

for (const id of await idmint.fetchIds(process.argv[2] ?? "http://127.0.0.1:7410", 2)) {
  const text = idmint.mask(id, "ord", keys);
  console.log(`${text} ${idmint.unmask(text, "ord", keys)} ${idmint.lustidTime(id).toISOString()}`);
}

const id = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f";
const text = idmint.maskUuid(id, "usr", keys);
console.log(`${text} ${idmint.unmaskUuid(text, "usr", keys)} ${idmint.uuidTime(id).toISOString()}`);
