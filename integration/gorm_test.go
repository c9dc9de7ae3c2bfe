//go:build unix

package integration

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/column"
	"github.com/idmint/idmint/integration/schema"
	"github.com/idmint/idmint/lustid"
	"github.com/idmint/idmint/typed"
	"github.com/idmint/idmint/uuid"
)

type orm struct {
	*gorm.DB
	database schema.Database
}

func eachORM(t *testing.T, test func(*testing.T, orm)) {
	for _, kind := range databases {
		t.Run(string(kind), func(t *testing.T) {
			db := open(t, kind, newDatabase(t, kind))
			dialector := map[schema.Database]gorm.Dialector{
				schema.Postgres: postgres.New(postgres.Config{Conn: db}),
				schema.MySQL:    mysql.New(mysql.Config{Conn: db}),
				schema.SQLite:   sqlite.New(sqlite.Config{Conn: db}),
			}[kind]
			test(t, orm{must(gorm.Open(dialector, &gorm.Config{Logger: logger.Discard}))(t), kind})
		})
	}
}

func TestGORMMatrix(t *testing.T) {
	eachORM(t, func(t *testing.T, db orm) {
		for _, cell := range cells() {
			t.Run(cell.name, func(t *testing.T) { cell.gorm(t, db) })
		}
	})
}

// testGORM uses a model with the documented tags: the column's type and its check.
func (s sample[K]) testGORM(t *testing.T, db orm) {
	s.column.Database = db.database
	table := uniqueName()
	tag := func(format string, args ...any) reflect.StructTag {
		return reflect.StructTag(fmt.Sprintf("gorm:%q", fmt.Sprintf(format, args...)))
	}
	model := reflect.StructOf([]reflect.StructField{
		{Name: "ID", Type: reflect.TypeFor[K](), Tag: tag("primaryKey;type:%s;check:%s_id,%s", s.column.Type(), table, s.column.Check("id"))},
		{Name: "Parent", Type: reflect.TypeFor[*K](), Tag: tag("type:%s", s.column.Type())},
	})
	row := func(id K, parent *K) any {
		v := reflect.New(model)
		v.Elem().Field(0).Set(reflect.ValueOf(id))
		v.Elem().Field(1).Set(reflect.ValueOf(parent))
		return v.Interface()
	}
	var zero K
	for range 2 { // the second finds the table as it should be
		check(t, db.Table(table).AutoMigrate(row(zero, nil)))
	}
	if db.Table(table).Create(row(zero, nil)).Error == nil {
		t.Fatal("a forgotten id was stored")
	}
	for i, id := range slices.Backward(s.ids) {
		parent := []*K{nil, &s.ids[0]}[i%2]
		got := row(id, nil)
		check(t, db.Table(table).Create(row(id, parent)).Error)
		check(t, db.Table(table).First(got).Error)
		if !reflect.DeepEqual(got, row(id, parent)) {
			t.Fatalf("stored %v with the parent %v, and read %v", id, parent, got)
		}
	}
	s.testQueries(t, func(limit int, condition string, args ...any) (ids []K) {
		var rows []struct{ ID K } // Pluck would take a wrapper for a model, because of its field ID
		check(t, db.Table(table).Where(condition, args...).Order("id").Limit(limit).Find(&rows).Error)
		for _, row := range rows {
			ids = append(ids, row.ID)
		}
		return ids
	})
}

type untagged[K key] struct {
	ID     K
	Parent *K
}

func wantGORMColumn[K key](t *testing.T, db orm, id K, wantType ...string) {
	t.Helper()
	table := uniqueName()
	check(t, db.Table(table).AutoMigrate(&untagged[K]{}))
	for _, c := range must(db.Migrator().ColumnTypes(table))(t) {
		if auto, _ := c.AutoIncrement(); auto || !slices.Contains(wantType, strings.ToLower(c.DatabaseTypeName())) {
			t.Errorf("%T: %s has the type %s, want one of %q; auto-increment: %v", id, c.Name(), c.DatabaseTypeName(), wantType, auto)
		}
	}
	var got []untagged[K]
	check(t, db.Table(table).Create(&[]untagged[K]{{}, {ID: id, Parent: &id}}).Error)
	check(t, db.Table(table).Order("id").Find(&got).Error)
	if len(got) != 2 || got[0] != (untagged[K]{}) || got[1].ID != id || *got[1].Parent != id {
		t.Errorf("stored the zero id and %v, and read %v", id, got)
	}
}

func TestGORMWithoutTags(t *testing.T) {
	eachORM(t, func(t *testing.T, db orm) {
		allDigits := uuid.MustParse("01900000000070008000000000000001")
		wantGORMColumn(t, db, lustid.New(), "bigint", "int8")
		wantGORMColumn(t, db, typed.From[usr](lustid.New()), "bigint", "int8")
		wantGORMColumn(t, db, allDigits, "uuid")
		wantGORMColumn(t, db, typed.NewUUID[usr](), "uuid")
		wantGORMColumn(t, db, column.Text[uuid.UUID]{ID: allDigits}, "text", "varchar", "longtext")
	})
}

type (
	customer struct {
		ID     typed.ID[usr] `gorm:"primaryKey;check:id > 0"`
		Orders []order
	}
	order struct {
		ID         uuid.UUID
		CustomerID *typed.ID[usr]
	}
)

func TestGORMForeignKey(t *testing.T) {
	eachORM(t, func(t *testing.T, db orm) {
		check(t, db.AutoMigrate(&customer{}, &order{}))
		want := customer{ID: typed.From[usr](lustid.New()), Orders: []order{{ID: uuid.NewV7()}}}
		check(t, db.Create(&want).Error)
		check(t, db.Create(&order{ID: uuid.NewV7()}).Error)
		var got customer
		check(t, db.Preload("Orders").First(&got, "id = ?", want.ID).Error)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("read %+v, want %+v", got, want)
		}
		stranger := typed.From[usr](lustid.New())
		if db.Create(&customer{}).Error == nil || db.Create(&order{ID: uuid.NewV7(), CustomerID: &stranger}).Error == nil {
			t.Error("a zero id or a dangling reference was stored")
		}
	})
}
