package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// The API URLs that apply when the settings name none.
const (
	DefaultTelegramAPI = "https://api.telegram.org"
	DefaultGitHubAPI   = "https://api.github.com"
)

// TelegramHookURL returns where Telegram posts in webhook mode, or "" without a PublicURL.
func (c *Config) TelegramHookURL() string { return c.publicURLOf("/telegram") }

// GitHubHookURL returns where GitHub posts its webhooks, or "" without a PublicURL.
func (c *Config) GitHubHookURL() string { return c.publicURLOf("/github") }

func (c *Config) publicURLOf(path string) string {
	if c.PublicURL == "" {
		return ""
	}
	return c.PublicURL + path
}

// parseListen takes host:port, :port for every interface, or a bare port, which
// means 127.0.0.1.
func parseListen(s string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(lowerNoSpaces(s), "http://"), "/")
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", fmt.Errorf("%q is not an address with a port, such as 127.0.0.1:8080, or :8080 for every interface", s)
	}
	return address, nil
}

// parseURL reads an http or https URL. Its error does not quote the value,
// since a URL can hold a password.
func parseURL(s string) (string, error) {
	u, err := url.Parse(s)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return "", errors.New("is not a URL; start it with https:// or http://")
	}
	u.Host = strings.ToLower(u.Host)
	return u.String(), nil
}

// parseBaseURL reads a URL to which pager appends paths. It may appear in logs,
// so it must not hold a user name or a query.
func parseBaseURL(s string) (string, error) {
	base, err := parseURL(s)
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(base, "@?#") {
		return "", errors.New("cannot hold a user name, a query or a fragment; give only the host and the path")
	}
	return strings.TrimRight(base, "/"), nil
}

// parsePublicURL assumes https if the URL has no scheme.
func parsePublicURL(s string) (string, error) {
	if !strings.Contains(s, ":/") {
		s = "https://" + s
	}
	return parseBaseURL(s)
}

// parseDatabase checks only the scheme, and leaves the rest to the PostgreSQL driver.
func parseDatabase(s string) (string, error) {
	scheme, rest, ok := strings.Cut(s, "://")
	scheme = strings.ToLower(scheme)
	isPostgres := scheme == "postgres" || scheme == "postgresql"
	if !ok || !isPostgres {
		return "", errors.New("is not a PostgreSQL URL, such as postgres://user:password@host/pager; leave it out to use pager.db")
	}
	return scheme + "://" + rest, nil
}
