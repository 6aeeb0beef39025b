package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/pager/pager/records/store/postgres/pgtest"
)

// The stores.
const (
	onFile     = "file"     // bbolt for flow, and SQLite for DBOS
	onLoopback = "loopback" // PostgreSQL
	onNetwork  = "network"  // PostgreSQL behind a proxy that adds networkDelay to each request
)

const networkDelay = time.Millisecond

func storeNames() []string { return []string{onFile, onLoopback, onNetwork} }

// A place is an empty store for one measurement. It has either a path or a URL.
type place struct {
	path, url string
	remove    func() error
}

// places makes places. They share one PostgreSQL, which starts when it is first needed.
type places struct {
	dir    string
	server *pgtest.Server
	count  int
}

func (p *places) new(ctx context.Context, store string) (place, error) {
	p.count++
	name := fmt.Sprint("place", p.count)
	if store == onFile {
		dir := filepath.Join(p.dir, name)
		return place{path: filepath.Join(dir, "db"), remove: func() error { return os.RemoveAll(dir) }}, os.Mkdir(dir, 0o700)
	}
	database, err := p.newDatabase(ctx, name)
	if err != nil || store == onLoopback {
		return database, err
	}
	proxy, err := pgtest.NewProxy(database.url, networkDelay)
	if err != nil {
		return place{}, err
	}
	return place{url: proxy.URL, remove: func() error { return errors.Join(database.remove(), proxy.Close()) }}, nil
}

func (p *places) newDatabase(ctx context.Context, name string) (_ place, err error) {
	if p.server == nil {
		p.server, err = pgtest.NewServer(p.dir)
		if err != nil {
			return place{}, err
		}
	}
	u, err := url.Parse(p.server.URL)
	if err != nil {
		return place{}, err
	}
	u.Path = "/" + name
	drop := func() error { return p.exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)") }
	return place{url: u.String(), remove: drop}, p.exec(ctx, "CREATE DATABASE "+name)
}

func (p *places) exec(ctx context.Context, sql string) error {
	conn, err := pgx.Connect(ctx, p.server.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}

func (p *places) close() error {
	if p.server == nil {
		return nil
	}
	return p.server.Close()
}
