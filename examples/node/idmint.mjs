// idmint's ids in Node 18 or later: fetch them from "idmint serve", read their time, and mask them.
//
// A 64-bit id is a BigInt, because a Number would round it. A UUID is a string with dashes.

import { createCipheriv, createDecipheriv, createHash } from "node:crypto";

/** Returns n new ids from the service at url. After any failure it is safe to try again. */
export async function fetchIds(url, n = 1, token = process.env.IDMINT_SERVE_TOKEN) {
  const reply = await fetch(`${url.replace(/\/$/, "")}/v1/ids?n=${n}`, {
    method: "POST",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(10_000),
  });
  if (!reply.ok) throw new Error(`idmint serve: ${reply.status} ${(await reply.text()).trim()}`);
  return (await reply.json()).ids.map(BigInt);
}

/** Returns when a LUSTID was made, or null for a key as small as a serial. */
export const lustidTime = (id) => (id >= 2n ** 43n ? new Date(1767225600000 + Number(id >> 23n) * 4) : null);

/** Returns when a Short, or a Snowflake of the default layout, was made, or null as above. */
export const snowflakeTime = (id) => (id >= 2n ** 43n ? new Date(1577836800000 + Number(id >> 22n)) : null);

/** Returns when a UUID was made, or null if it is not of version 7. */
export function uuidTime(id) {
  const bytes = uuidBytes(id);
  return bytes[6] >> 4 === 7 && bytes[8] >> 6 === 2 ? new Date(bytes.readUIntBE(0, 6)) : null;
}

/** Returns the keys in the text of $IDMINT_MASK_KEY. The first masks, and all of them unmask. */
export function parseKeys(text = "") {
  const keys = text.split(/[,\r\n]/).map((key) => key.replace(/^([^!-~]|["'`;])+|([^!-~]|["'`;])+$/g, "")).filter(Boolean);
  if (keys.length === 0 || !keys.every((key) => /^([0-9a-f]{16}){2,4}$/i.test(key))) {
    throw new RangeError("want mask keys of 32, 48 or 64 hex digits, with commas between them");
  }
  return keys.map((key) => Buffer.from(key, "hex"));
}

/** Returns the masked text of a 64-bit id. */
export function mask(id, prefix, keys) {
  if (typeof id !== "bigint" || id < 0n || id >= 2n ** 63n) throw new RangeError("want a BigInt from 0 to 2^63-1");
  return write(prefix, oneBlock(createCipheriv, keys[0], Buffer.concat([tagOf(prefix), wordBytes(id)])));
}

/** Returns the 64-bit id of masked text, which must have the given prefix. */
export function unmask(text, prefix, keys) {
  const tag = tagOf(prefix), sealed = read(text, prefix, 22);
  for (const key of keys) {
    const block = oneBlock(createDecipheriv, key, sealed);
    if (tag.equals(block.subarray(0, 8)) && block[8] < 128) return block.readBigInt64BE(8);
  }
  throw new RangeError(`${text} was altered, or was not made under any of the keys`);
}

/** Returns the masked text of a UUID. */
export const maskUuid = (id, prefix, keys) => write(prefix, keyWrap(createCipheriv, keys[0], tagOf(prefix), uuidBytes(id)));

/** Returns the UUID of masked text, which must have the given prefix. */
export function unmaskUuid(text, prefix, keys) {
  const tag = tagOf(prefix), sealed = read(text, prefix, 33);
  for (const key of keys) {
    try {
      return keyWrap(createDecipheriv, key, tag, sealed).toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    } catch {
      // Under this key the text does not unwrap to the tag.
    }
  }
  throw new RangeError(`${text} was altered, or was not made under any of the keys`);
}

const oneBlock = (create, key, block) => create(`aes-${key.length * 8}-ecb`, key, null).setAutoPadding(false).update(block);

// WebCrypto's AES-KW has a fixed initial value. OpenSSL's key wrap, which node:crypto offers, takes the tag as its IV.
const keyWrap = (create, key, tag, data) => create(`id-aes${key.length * 8}-wrap`, key, tag).update(data);

const base62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

const wordBytes = (word) => Buffer.from(word.toString(16).padStart(16, "0"), "hex");

function uuidBytes(id) {
  if (!/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(id)) throw new RangeError("want a UUID with dashes");
  return Buffer.from(id.replaceAll("-", ""), "hex");
}

function tagOf(prefix) {
  if (typeof prefix !== "string" || !/^[a-z]([a-z_]{0,61}[a-z])?$/.test(prefix)) {
    throw new RangeError(`the prefix ${JSON.stringify(prefix)} is not 1 to 63 of a-z and _, with a letter first and last`);
  }
  return createHash("sha256").update(prefix).digest().subarray(0, 8);
}

function write(prefix, sealed) {
  let text = `${prefix}_`;
  for (let at = 0; at < sealed.length; at += 8) {
    for (let i = 10n; i >= 0n; i--) text += base62[(sealed.readBigUInt64BE(at) / 62n ** i) % 62n];
  }
  return text;
}

function read(text, prefix, length) {
  if (!new RegExp(`^${prefix}_[0-9A-Za-z]{${length}}$`).test(text)) {
    throw new RangeError(`${JSON.stringify(String(text).slice(0, 100))} is not ${prefix}_ and ${length} Base62 characters`);
  }
  const toWord = (digits) => [...digits].reduce((word, digit) => word * 62n + BigInt(base62.indexOf(digit)), 0n);
  const words = text.slice(-length).match(/.{11}/g).map(toWord);
  if (words.some((word) => word >= 2n ** 64n)) throw new RangeError(`${text} was altered: 11 of its characters exceed 2^64-1`);
  return Buffer.concat(words.map(wordBytes));
}
