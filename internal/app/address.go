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

// A server writes its address to a file in the data folder, with a random instance id.
// It gives the same id in this header of /healthz. The file is still there after a
// kill -9, so a command compares the ids before it sends a token to that address.
const instanceHeader = "X-Pager-Instance"

func addressFile(cfg *config.Config) string { return filepath.Join(cfg.Data, "address") }

// writeAddressFile returns the instance id that it has written.
func writeAddressFile(cfg *config.Config, listening net.Addr) (instance string, err error) {
	address := *listening.(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	instance = rand.Text()
	return instance, os.WriteFile(addressFile(cfg), []byte(address.String()+" "+instance), 0o600)
}

func withInstanceHeader(instance string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" {
			w.Header().Set(instanceHeader, instance)
		}
		next.ServeHTTP(w, r)
	})
}

// localTransport reaches this machine, past any proxy.
func localTransport() *http.Transport { return &http.Transport{DisableKeepAlives: true} }

// RunningURL returns the URL of the pager that runs on the data folder, or "".
func RunningURL(cfg *config.Config) string {
	text, err := os.ReadFile(addressFile(cfg))
	if err != nil {
		return ""
	}
	address, instance, _ := strings.Cut(string(text), " ")
	client := &http.Client{Transport: localTransport(), Timeout: 5 * time.Second}
	res, err := client.Get("http://" + address + "/healthz")
	if err != nil {
		return ""
	}
	defer res.Body.Close()
	if instance == "" || res.Header.Get(instanceHeader) != instance {
		return ""
	}
	return "http://" + address
}
