package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/pager/pager/internal/sandbox/playground"
)

const demoAddress = "127.0.0.1:8081"

// serveDemo serves a running stage until ctx ends.
func serveDemo(ctx context.Context, s *stage, address string, out io.Writer) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free address", err)
	}
	chat := s.playground()
	for _, event := range []string{"issue", "pull", "red"} {
		if _, err := chat.Happen(event, ""); err != nil {
			return errors.Join(err, listener.Close())
		}
	}
	fmt.Fprintf(out, "The demo is at http://%s/\nNothing leaves this machine. Ctrl-C ends it, and deletes its data.\n", listener.Addr())
	return serveHTTP(ctx, listener, s.site(chat), s.log)
}

func (s *stage) playground() *playground.Playground {
	return playground.New(playground.Config{
		Telegram: s.telegram, Chat: stageChat, Person: s.person,
		GitHub: s.github, Repo: s.repo, Hook: s.repo.AddHook(stageHook()), Login: "maintainer",
		Dashboard: "dashboard/",
	})
}

// site serves the chat and, under /dashboard/, pager's dashboard with everyone
// signed in. So it answers only to this machine's own names: another site's name
// can be pointed at loopback too.
func (s *stage) site(chat http.Handler) http.Handler {
	token, dashboard := s.pager.cfg.Admin.Token.Reveal(), http.NewServeMux()
	s.pager.dashboard().Mount(dashboard, token)
	mux := http.NewServeMux()
	mux.Handle("/", chat)
	mux.Handle("/dashboard/", http.StripPrefix("/dashboard", dashboard))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback(r.Host) {
			http.Error(w, "the demo answers only at localhost", http.StatusForbidden)
			return
		}
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+token)
		mux.ServeHTTP(w, r)
	})
}

// isLoopback reports whether a host, with or without a port, is this machine.
func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
