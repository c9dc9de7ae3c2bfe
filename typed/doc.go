// Package typed gives ids a prefix that names their entity, in their text and in
// their Go type. The compiler then stops an order's id from being passed as a
// user's, and a parser stops the same mistake in a request.
//
// The prefix hides nothing: the rest is a plain LUSTID or UUIDv7, and shows its
// time. The database stores only that plain id.
//
//	type userPrefix struct{}
//
//	func (userPrefix) Prefix() string { return "usr" }
//
//	type UserID = typed.ID[userPrefix]
package typed
