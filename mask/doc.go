// Package mask gives an id a public form that shows neither its time nor its order. The
// database keeps the ordered id. Everyone else sees 22 characters for a 64-bit id, or 33
// for a UUID.
//
// A masked id does not grant access: anyone who has seen one can present it, so go on
// checking who owns the row. Under one key and label an id always has the same masked
// form, so two sightings of it can be linked.
//
// For an id type that holds nothing but its masked text, see
// [github.com/idmint/idmint/typed.Masked].
//
// # The forms
//
// A label, such as "user", names the entity. Its tag is the first 8 bytes of its SHA-256.
// A masked 64-bit id is one AES block that holds the tag and then the id, big-endian. A
// masked UUID is the AES Key Wrap (RFC 3394) of its 16 bytes, with the tag as the initial
// value. Every 8 bytes of the result are written as 11 Base62 characters. The chance that
// made-up text opens as an id is 2^-64 for each key.
//
// With the key 000102030405060708090a0b0c0d0e0f and the label "user":
//
//	00e3f1a2b4c5d6e7                      H7y5jjjeubH9GklF8VZQXE
//	017f22e2-79b0-7cc3-98c4-dc0c0c07398f  7jnU680K1ZEKtjfn98OSmQ4z5KYT0spVe
package mask
