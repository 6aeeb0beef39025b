package config

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// site matches the start of a pasted address, up to the owner. An owner's
	// name has no dot, which tells a bare host from one.
	site = regexp.MustCompile(`(?i)^([a-z+]+://[^/]+/|[^/@]+@[^/:]+:|[\w-]+(\.[\w-]+)+(:\d+)?/)(api/v3/)?(repos/)?`)

	loginName   = regexp.MustCompile(`^[\w-]+$`)
	repoName    = regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`)
	wholeOwner  = regexp.MustCompile(`^[\w-]+/\*$`)
	repoPattern = regexp.MustCompile(`^([\w*-]+/[\w.*-]+|[\w.*-]*\*[\w.*-]*)$`)
)

// segments returns the path of a name or of a pasted URL, from the owner on.
func segments(s string) (parts []string, pasted bool) {
	if pasted = site.MatchString(s); pasted {
		s = site.ReplaceAllString(s, "")
		s, _, _ = strings.Cut(s, "?")
		s, _, _ = strings.Cut(s, "#")
	}
	parts = strings.Split(strings.Trim(strings.TrimPrefix(s, "@"), "/"), "/")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts, pasted
}

// repoOf returns "owner/name" for any address in a repository, and "owner/*"
// for an owner's page. Anything else comes back for the caller to refuse.
func repoOf(s string) string {
	parts, pasted := segments(s)
	switch {
	case pasted && len(parts) == 1:
		parts = append(parts, "*")
	case pasted && parts[0] == "orgs":
		parts = []string{parts[1], "*"}
	case pasted:
		parts = parts[:2]
	}
	return strings.TrimSuffix(strings.Join(parts, "/"), ".git")
}

func parseRepo(s string) (string, error) {
	if repo := repoOf(s); repoName.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q is not a repository; write owner/name, or paste its URL", s)
}

// ParseRepoOrOwner takes owner/name, owner/*, or the URL of either.
func ParseRepoOrOwner(s string) (string, error) {
	if repo := repoOf(s); repoName.MatchString(repo) || wholeOwner.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q is not a repository; write owner/name or owner/*, or paste its URL", s)
}

func parseRepoPattern(s string) (string, error) {
	if repo := repoOf(s); repoPattern.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q can match no repository; write owner/name, with * for any text", s)
}

// ParseLogin takes a login, @login, or the URL of a profile.
func ParseLogin(s string) (string, error) {
	if parts, _ := segments(s); len(parts) == 1 && loginName.MatchString(parts[0]) {
		return parts[0], nil
	}
	return "", fmt.Errorf("%q is not a GitHub login, such as octocat", s)
}

// parseAuthor is looser than ParseLogin, for globs and "dependabot[bot]".
func parseAuthor(s string) (string, error) {
	if parts, _ := segments(s); len(parts) == 1 && parts[0] != "" && !strings.Contains(parts[0], " ") {
		return parts[0], nil
	}
	return "", fmt.Errorf("%q can match no author; write a GitHub login, with * for any text", s)
}

// parseTeam takes org/slug, @org/slug, or the URL of a team's page.
func parseTeam(s string) (string, error) {
	parts, pasted := segments(s)
	if pasted && len(parts) >= 4 && parts[0] == "orgs" && parts[2] == "teams" {
		parts = []string{parts[1], parts[3]}
	}
	if team := strings.Join(parts, "/"); repoName.MatchString(team) {
		return team, nil
	}
	return "", fmt.Errorf("%q is not a GitHub team; write org/slug", s)
}

func parseBranch(s string) (string, error) { return parseText(strings.TrimPrefix(s, "refs/heads/")) }
