package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/pager/pager/internal/app"
	"github.com/pager/pager/internal/sandbox/playground"
)

// serveSite serves a running stage until ctx ends.
func serveSite(ctx context.Context, s *Stage, address string, out io.Writer) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; give --listen a free address", err)
	}
	chat := s.playground()
	for _, event := range []string{"issue", "pull", "red"} {
		if _, err := chat.Trigger(event, ""); err != nil {
			return errors.Join(err, listener.Close())
		}
	}
	fmt.Fprintf(out, "The demo is at http://%s/\n", listener.Addr())
	fmt.Fprintln(out, "Nothing leaves this machine. Ctrl-C ends it, and deletes its data.")
	return app.ServeListener(ctx, listener, s.site(chat), s.Log)
}

// playground returns the chat page, for a maintainer who has started the bot.
func (s *Stage) playground() *playground.Playground {
	s.Telegram.Start(s.Person)
	return playground.New(playground.Config{
		Telegram:  s.Telegram,
		Chat:      ChatID,
		Person:    s.Person,
		GitHub:    s.GitHub,
		Repo:      s.Repo,
		Hook:      s.Repo.AddHook(Hook()),
		Login:     "maintainer",
		Colleague: colleague,
		Dashboard: "dashboard/",
	})
}

// site serves the chat and, under /dashboard/, pager's dashboard with everyone signed
// in. It refuses any Host but this machine's, since a web page could otherwise reach it
// by pointing its own domain at loopback (DNS rebinding).
func (s *Stage) site(chat http.Handler) http.Handler {
	token := s.Pager.Config.Admin.Token.Reveal()
	dashboard := http.NewServeMux()
	s.Pager.Dashboard().Mount(dashboard, token)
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
