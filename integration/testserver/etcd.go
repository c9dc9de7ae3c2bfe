//go:build unix

package testserver

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// Etcd starts a cluster of one.
func Etcd() (*Server, error) {
	members, err := EtcdCluster(1, nil)
	if err != nil {
		return nil, err
	}
	return members[0], nil
}

// EtcdCluster starts a cluster of n members. If route is not nil, it is given the
// address on which each member listens to its peers, and returns the address through
// which they are to reach it, such as a proxy's.
func EtcdCluster(n int, route func(peerAddr string) string) (members []*Server, err error) {
	etcd, err := find("etcd", "etcd-server", "/usr/bin")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			for _, s := range members {
				err = errors.Join(err, s.Close())
			}
			members = nil
		}
	}()
	listen, advertise, cluster := make([]string, n), make([]string, n), make([]string, n)
	for i := range n {
		port, err := freePort()
		if err != nil {
			return nil, err
		}
		listen[i] = fmt.Sprint("127.0.0.1:", port)
		if advertise[i] = listen[i]; route != nil {
			advertise[i] = route(listen[i])
		}
		cluster[i] = fmt.Sprintf("member%d=http://%s", i, advertise[i])
	}
	for i := range n {
		s, err := launch(func(s *Server) error {
			s.beEtcd(etcd, fmt.Sprint("member", i), listen[i], advertise[i], cluster)
			s.ready = s.listening // no member is healthy until most have started
			return nil
		})
		if err != nil {
			return members, err
		}
		s.ready, members = s.etcdHealth, append(members, s)
	}
	for _, s := range members {
		if err := s.await(s.ready); err != nil {
			return members, err
		}
	}
	return members, nil
}

// beEtcd is given the addresses on which the member listens to its peers and is reached by them.
func (s *Server) beEtcd(etcd, name, listen, advertise string, cluster []string) {
	client := "http://" + s.Addr()
	s.argv = []string{
		etcd, "--listen-client-urls", client, "--advertise-client-urls", client, "--listen-peer-urls", "http://" + listen,
		"--data-dir", s.path("data"), "--name", name, "--initial-advertise-peer-urls", "http://" + advertise,
		"--initial-cluster", strings.Join(cluster, ","),
	}
	s.ready = s.etcdHealth
	s.configure = func(s *Server) { s.beEtcd(etcd, name, "127.0.0.1:0", advertise, cluster) }
}

// RestoreEtcdSnapshot replaces a lone member's data with a snapshot, as etcd's manual says.
// The cluster gets the id that it had.
func (s *Server) RestoreEtcdSnapshot(snapshot []byte) error {
	etcdctl, err := find("etcdctl", "etcd-client", "/usr/bin")
	if err != nil {
		return err
	}
	s.Kill()
	if err := errors.Join(os.RemoveAll(s.path("data")), os.WriteFile(s.path("snapshot"), snapshot, 0o644)); err != nil {
		return err
	}
	member := s.argv[slices.Index(s.argv, "--data-dir"):]
	if err := s.run(append([]string{etcdctl, "snapshot", "restore", s.path("snapshot")}, member...)...); err != nil {
		return err
	}
	return s.Start()
}

// EtcdLearner starts a member that join has added to a cluster of one as a learner. It gives
// join the member's peer URL.
func EtcdLearner(leader *Server, join func(peerURL string) error) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	peer := fmt.Sprint("127.0.0.1:", port)
	return launch(func(s *Server) error {
		s.beEtcd(leader.argv[0], "learner", peer, peer, []string{leader.argv[len(leader.argv)-1], "learner=http://" + peer})
		return join("http://" + peer)
	}, "--initial-cluster-state", "existing")
}

func (s *Server) etcdHealth() error {
	reply, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://" + s.Addr() + "/health")
	if err != nil {
		return err
	}
	if err := reply.Body.Close(); err != nil || reply.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("etcd's health is %s", reply.Status)
}
