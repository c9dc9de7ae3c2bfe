// Package serve tests "idmint serve" with writers in three languages on one MySQL table.
package serve
