package app

import (
	"crypto/rand"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
)

// A running pager leaves its address in the data folder, with a random name that
// it also gives in this header. The file outlasts a kill -9, and the name keeps
// commands from sending a token to whatever has taken the port since.
const instanceHeader = "X-Pager-Instance"

func addressFile(cfg *config.Config) string { return filepath.Join(cfg.Data, "address") }

// announce writes the file, and returns the handler with the header added.
func announce(cfg *config.Config, listening net.Addr, h http.Handler) (http.Handler, error) {
	address, instance := *listening.(*net.TCPAddr), rand.Text()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" {
			w.Header().Set(instanceHeader, instance)
		}
		h.ServeHTTP(w, r)
	}), os.WriteFile(addressFile(cfg), []byte(address.String()+" "+instance), 0o600)
}

// direct reaches this machine, past any proxy.
func direct() *http.Transport { return &http.Transport{DisableKeepAlives: true} }

// RunningURL returns the URL of the pager that runs on the data folder, or "".
func RunningURL(cfg *config.Config) string {
	text, err := os.ReadFile(addressFile(cfg))
	if err != nil {
		return ""
	}
	address, instance, _ := strings.Cut(string(text), " ")
	res, err := (&http.Client{Transport: direct(), Timeout: 5 * time.Second}).Get("http://" + address + "/healthz")
	if err != nil {
		return ""
	}
	defer res.Body.Close()
	if instance == "" || res.Header.Get(instanceHeader) != instance {
		return ""
	}
	return "http://" + address
}
