// Package etcdstore keeps the leases of package github.com/idmint/idmint/fleet in etcd.
//
// It is a module of its own, so that only its users depend on etcd's client. It
// attaches no etcd lease to a key: a record must never expire. Each renewal adds a
// revision, so the cluster needs automatic compaction.
package etcdstore

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A Store is a fleet.Store in etcd.
type Store struct {
	kv     clientv3.KV
	prefix string
}

// New returns the store under a prefix, such as "/idmint". The caller still owns
// client, which is usually a *clientv3.Client.
func New(client clientv3.KV, prefix string) *Store {
	return &Store{client, strings.TrimSuffix(prefix, "/")}
}

// folder returns the start of a namespace's keys. Every later release must read a
// record at PREFIX/ns=NAMESPACE/KEY. Escaping keeps one namespace from lying inside another.
func (s *Store) folder(namespace string) string {
	return s.prefix + "/ns=" + url.PathEscape(namespace) + "/"
}

// Get returns a record's value, and whether the record exists.
func (s *Store) Get(ctx context.Context, namespace, key string) (value string, found bool, err error) {
	reply, err := s.kv.Get(ctx, s.folder(namespace)+key)
	if err != nil {
		return "", false, fmt.Errorf("etcdstore: %w", err)
	}
	if len(reply.Kvs) == 0 {
		return "", false, nil
	}
	return string(reply.Kvs[0].Value), true, nil
}

// List returns the values of a namespace's records by key.
func (s *Store) List(ctx context.Context, namespace string) (map[string]string, error) {
	folder := s.folder(namespace)
	reply, err := s.kv.Get(ctx, folder, clientv3.WithPrefix())
	if err != nil {
		return nil, fmt.Errorf("etcdstore: %w", err)
	}
	values := make(map[string]string, len(reply.Kvs))
	for _, kv := range reply.Kvs {
		values[string(kv.Key[len(folder):])] = string(kv.Value)
	}
	return values, nil
}

// CompareAndSwap sets a record to value if it now has the value old, or, for an empty
// old, if it does not exist.
func (s *Store) CompareAndSwap(ctx context.Context, namespace, key, old, value string) (swapped bool, err error) {
	key = s.folder(namespace) + key
	unchanged := clientv3.Compare(clientv3.Value(key), "=", old)
	if old == "" {
		unchanged = clientv3.Compare(clientv3.CreateRevision(key), "=", 0)
	}
	reply, err := s.kv.Txn(ctx).If(unchanged).Then(clientv3.OpPut(key, value)).Commit()
	if err != nil {
		return false, fmt.Errorf("etcdstore: %w", err)
	}
	return reply.Succeeded, nil
}
