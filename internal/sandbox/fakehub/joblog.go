package fakehub

import (
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// LogPath starts the path of a link to a log. GitHub's links lead to another host. Here
	// it is the same one, so a client that sends its token to the same host is caught too.
	LogPath = "/log-storage/"

	logRetention = 90 * 24 * time.Hour
	logLinkLife  = time.Minute
)

// FailedStepLog returns the log of a job in which a command prints output and fails. It is
// as a runner writes it, with the checkout before the command and the clean-up after it.
func FailedStepLog(command, output string) string {
	text := strings.Join([]string{
		"Current runner version: '2.330.0'",
		"##[group]Run actions/checkout@v5", "with:", "  token: ***", "##[endgroup]",
		"Syncing repository",
		"##[group]Run " + command, "\x1b[36;1m" + command + "\x1b[0m", "shell: /usr/bin/bash -e {0}", "##[endgroup]",
		strings.TrimSuffix(output, "\n"),
		"##[error]Process completed with exit code 1.",
		"Post job cleanup.", "[command]/usr/bin/git version", "git version 2.52.0",
		"Cleaning up orphan processes\n",
	}, "\n")
	var log strings.Builder
	log.WriteString("\ufeff")
	for line := range strings.Lines(text) {
		log.WriteString(time.Now().UTC().Format("2006-01-02T15:04:05.0000000Z ") + line)
	}
	return log.String()
}

// getJobLog redirects to a link that lasts a minute. A job that still runs, or never ran, has no log.
func getJobLog(c *call) reply {
	j := jobOf(c)
	switch {
	case j == nil || j.running() || len(j.steps) == 0:
		return notFound()
	case time.Since(j.created) > logRetention:
		return refuse(http.StatusGone, "Gone")
	}
	signature := newSHA()
	if j.linkExpires == nil {
		j.linkExpires = map[string]time.Time{}
	}
	j.linkExpires[signature] = time.Now().Add(logLinkLife)
	c.header.Set("Location", c.origin()+LogPath+toString(c.repo.id)+"/"+toString(j.id)+"?sig="+signature)
	return reply{status: http.StatusFound}
}

// serveLog answers a link as the storage behind it does. That refuses any Authorization header.
func (h *Hub) serveLog(w http.ResponseWriter, r *http.Request) {
	log, valid := h.linkedLog(r)
	switch {
	case r.Header.Get("Authorization") != "":
		http.Error(w, "InvalidAuthenticationInfo", http.StatusUnauthorized)
	case !valid:
		http.Error(w, "AuthenticationFailed", http.StatusForbidden)
	default:
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(http.StatusOK)
		_, _ = io.WriteString(w, log) // it fails only if the client has gone
	}
}

// linkedLog takes the lock, and returns the log that a request's link leads to.
func (h *Hub) linkedLog(r *http.Request) (log string, valid bool) {
	defer h.lock()()
	repo := h.repoByID(r.PathValue("repo_id"))
	if repo == nil {
		return "", false
	}
	j := jobOf(&call{Request: r, repo: repo})
	if j == nil {
		return "", false
	}
	return j.log, time.Now().Before(j.linkExpires[r.URL.Query().Get("sig")])
}
