package etcdstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// An era lasts while a cluster has one leader, and its keys are not put back.
type era struct {
	cluster, term uint64
	marker        int64 // the revision of the key PREFIX/identity, which the store writes only once
}

// A position is a point in a cluster's history. The zero position is an unknown one.
type position struct {
	index    int64 // of the raft log
	revision int64
}

// rebuiltSince reports whether the cluster was made anew from a snapshot between old and p.
// Such a cluster can have the same id and term as before. But it keeps its revision and
// starts an empty log, whereas each new revision otherwise takes an entry in the log.
// A member that has yet to pass old's revision may merely be behind.
func (p position) rebuiltSince(old position) bool {
	return old.index > 0 && p.revision > old.revision && p.index-old.index < p.revision-old.revision
}

const identityFormat = "%x %d %d %d %d"

// Identity implements fleet.IdentityStore. It changes when a snapshot or a member's folder
// is restored, when a new cluster is forced from one member, and when the keys under the
// prefix are written back. It also changes with every election, and its age is never known.
//
// It stays the same if records are written back without the key PREFIX/identity. A snapshot
// that is restored with the cluster's old token and addresses may go unnoticed if the store
// cannot ask for a member's status, which takes a *clientv3.Client and a user that etcd allows
// it. So may one that was taken within a few writes of the identity's last change.
func (s *Store) Identity(ctx context.Context, _, recorded string) (identity string, age time.Duration, err error) {
	at, err := s.position(ctx)
	if err != nil {
		return "", 0, err
	}
	now, revision, err := s.era(ctx)
	if err != nil {
		return "", 0, err
	}
	var old era
	var from position
	_, err = fmt.Sscanf(recorded, identityFormat, &old.cluster, &old.term, &old.marker, &from.index, &from.revision)
	if err == nil && now == old && !at.rebuiltSince(from) {
		return recorded, 0, nil
	}
	// The revision was read after the index, so the entries in between cause no false alarm.
	return fmt.Sprintf(identityFormat, now.cluster, now.term, now.marker, at.index, revision), 0, nil
}

// position asks any one member, which reads its index after its revision.
func (s *Store) position(ctx context.Context) (position, error) {
	client, ok := s.kv.(*clientv3.Client)
	if !ok || client.ActiveConnection() == nil {
		return position{}, nil
	}
	// The client's own Status makes a new connection each time.
	members := clientv3.NewMaintenanceFromMaintenanceClient(etcdserverpb.NewMaintenanceClient(client.ActiveConnection()), client)
	status, err := retry(ctx, s, func(ctx context.Context) (*clientv3.StatusResponse, error) { return members.Status(ctx, "") })
	if errors.Is(err, rpctypes.ErrPermissionDenied) {
		return position{}, nil
	} else if err != nil {
		return position{}, err
	}
	return position{int64(status.RaftIndex), status.Header.Revision}, nil
}

// era returns the same through every member, since its read is linearizable.
func (s *Store) era(ctx context.Context) (_ era, revision int64, _ error) {
	key := s.prefix + "/identity"
	for {
		reply, err := retry(ctx, s, func(ctx context.Context) (*clientv3.GetResponse, error) { return s.kv.Get(ctx, key) })
		if err != nil {
			return era{}, 0, err
		}
		if h := reply.Header; len(reply.Kvs) > 0 {
			return era{h.ClusterId, h.RaftTerm, reply.Kvs[0].ModRevision}, h.Revision, nil
		}
		if _, err := s.swap(ctx, key, "", "idmint"); err != nil {
			return era{}, 0, err
		}
	}
}
