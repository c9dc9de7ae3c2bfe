package main

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/fleet"
	"github.com/idmint/idmint/fleet/sqlstore"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/traceid"
	"github.com/idmint/idmint/typed"
)

type orderPrefix struct{}

func (orderPrefix) Prefix() string { return "ord" }

type orderID = typed.ID[orderPrefix]

type order struct {
	ID      orderID   `json:"id"`
	Item    string    `json:"item"`
	Created time.Time `json:"created,omitzero"` // from the id: the table has no such column
}

type page struct {
	Orders []order `json:"orders"`
	Next   orderID `json:"next,omitzero"` // pass it as "after"
}

type service struct {
	db     *sql.DB
	leases *sql.DB // a pool of its own, so that busy requests cannot keep the lease from being renewed
	ids    *fleet.Generator[lustid.ID]
	log    *slog.Logger
}

func newService(ctx context.Context, database string, log *slog.Logger) (*service, error) {
	driver, dialect := "pgx", sqlstore.Postgres
	if !strings.HasPrefix(database, "postgres://") && !strings.HasPrefix(database, "postgresql://") {
		driver, dialect, database = "sqlite", sqlstore.SQLite, database+"?_pragma=busy_timeout(5000)&_pragma=synchronous(extra)"
	}
	db, err := sql.Open(driver, database)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(10)
	leases, err := sql.Open(driver, database)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &service{db: db, leases: leases, log: log}
	_, err = db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS orders (id bigint NOT NULL PRIMARY KEY CHECK (id > 0), item text NOT NULL)")
	var (
		store fleet.Store
		empty bool // a new namespace is safe only while there are no ids to repeat
	)
	if err == nil {
		err = db.QueryRowContext(ctx, "SELECT NOT EXISTS (SELECT 1 FROM orders)").Scan(&empty)
	}
	if err == nil {
		store, err = sqlstore.New(ctx, leases, dialect)
	}
	if err == nil {
		s.ids, err = fleet.LUSTID(ctx, store, "orders", &fleet.Options{Create: empty, Logger: log})
	}
	if err != nil {
		return nil, errors.Join(err, leases.Close(), db.Close())
	}
	return s, nil
}

func (s *service) close() {
	if err := errors.Join(s.ids.Close(), s.leases.Close(), s.db.Close()); err != nil {
		s.log.Error("closing", "error", err)
	}
}

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /orders", endpoint(s.log, s.create))
	mux.Handle("GET /orders/{id}", endpoint(s.log, s.fetch))
	mux.Handle("GET /orders", endpoint(s.log, s.list))
	mux.Handle("GET /ready", endpoint(s.log, s.ready))
	return traceid.Middleware(http.MaxBytesHandler(mux, 1<<16), nil)
}

// endpoint writes f's result as JSON, and logs the request with its trace id.
func endpoint[T any](log *slog.Logger, f func(*http.Request) (result T, status int, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, status, err := f(r)
		switch {
		case status >= http.StatusInternalServerError:
			http.Error(w, http.StatusText(status), status)
		case err != nil:
			http.Error(w, err.Error(), status)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			err = json.NewEncoder(w).Encode(result)
		}
		log.InfoContext(r.Context(), r.Pattern, "status", status, "error", err)
	}
}

func (s *service) create(r *http.Request) (order, int, error) {
	var body struct{ Item string }
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.Item == "" {
		return order{}, http.StatusBadRequest, errors.New(`want a body such as {"item": "tea"}`)
	}
	id, err := s.ids.NextContext(r.Context())
	if err != nil {
		return order{}, http.StatusServiceUnavailable, err
	}
	o := order{ID: typed.From[orderPrefix](id), Item: body.Item, Created: id.Timestamp()}
	if _, err := s.db.ExecContext(r.Context(), "INSERT INTO orders VALUES ($1, $2)", o.ID, o.Item); err != nil {
		return o, http.StatusInternalServerError, err
	}
	return o, http.StatusCreated, nil
}

// A real service would also check here that the caller owns the order.
func (s *service) fetch(r *http.Request) (order, int, error) {
	id, err := typed.Parse[orderPrefix](r.PathValue("id"))
	if err != nil {
		return order{}, http.StatusBadRequest, err
	}
	found, err := s.between(r.Context(), id.LUSTID(), id.LUSTID(), 1)
	if err != nil {
		return order{}, http.StatusInternalServerError, err
	}
	if len(found) == 0 {
		return order{}, http.StatusNotFound, fmt.Errorf("no order %v", id)
	}
	return found[0], http.StatusOK, nil
}

// list serves both the cursor and the span of time from the primary key.
func (s *service) list(r *http.Request) (page, int, error) {
	q := r.URL.Query()
	after, errAfter := typed.Parse[orderPrefix](cmp.Or(q.Get("after"), orderID{}.String()))
	from, errFrom := time.Parse(time.RFC3339, cmp.Or(q.Get("from"), "1970-01-01T00:00:00Z"))
	to, errTo := time.Parse(time.RFC3339, cmp.Or(q.Get("to"), "9999-01-01T00:00:00Z"))
	limit, errLimit := strconv.Atoi(cmp.Or(q.Get("limit"), "50"))
	if errLimit != nil || limit < 1 || limit > 1000 {
		errLimit = errors.New("want a limit from 1 to 1000")
	}
	if err := errors.Join(errAfter, errFrom, errTo, errLimit); err != nil {
		return page{}, http.StatusBadRequest, err
	}
	lowest := max(min(after.LUSTID(), lustid.MaxID-1)+1, lustid.MinAt(from))
	if q.Has("from") || q.Has("to") {
		lowest = max(lowest, lustid.FirstDated()) // an old serial key is in no span of time
	}
	orders, err := s.between(r.Context(), lowest, lustid.MaxAt(to), limit+1)
	if err != nil {
		return page{}, http.StatusInternalServerError, err
	}
	if len(orders) > limit {
		return page{orders[:limit], orders[limit-1].ID}, http.StatusOK, nil
	}
	return page{Orders: orders}, http.StatusOK, nil
}

func (s *service) between(ctx context.Context, lowest, highest lustid.ID, limit int) ([]order, error) {
	rows, err := s.db.QueryContext(ctx, "SELECT id, item FROM orders WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3", lowest, highest, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	orders := []order{}
	for rows.Next() {
		var o order
		if err := rows.Scan(&o.ID, &o.Item); err != nil {
			return nil, err
		}
		o.Created = o.ID.Timestamp()
		orders = append(orders, o)
	}
	return orders, rows.Err()
}

func (s *service) ready(*http.Request) (string, int, error) {
	if h := s.ids.Health(); h.Remaining <= 0 {
		return "", http.StatusServiceUnavailable, h.Err
	}
	return "ready", http.StatusOK, nil
}
