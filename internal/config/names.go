package config

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// urlPrefix matches the start of a pasted address, up to the owner. Without a
	// scheme, a host is told from an owner by its dot, which no owner's name has.
	urlPrefix = regexp.MustCompile(`(?i)^([a-z+]+://[^/]+/|[^/@]+@[^/:]+:|[\w-]+(\.[\w-]+)+(:\d+)?/)(api/v3/)?(repos/)?`)

	loginName   = regexp.MustCompile(`^[\w-]+$`)
	repoName    = regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`)
	wholeOwner  = regexp.MustCompile(`^[\w-]+/\*$`)
	repoPattern = regexp.MustCompile(`^([\w*-]+/[\w.*-]+|[\w.*-]*\*[\w.*-]*)$`)
)

// pathSegments returns the path of a name or of a pasted URL, from the owner on.
func pathSegments(s string) (parts []string, isURL bool) {
	isURL = urlPrefix.MatchString(s)
	if isURL {
		s = urlPrefix.ReplaceAllString(s, "")
		s, _, _ = strings.Cut(s, "?")
		s, _, _ = strings.Cut(s, "#")
	}
	parts = strings.Split(strings.Trim(strings.TrimPrefix(s, "@"), "/"), "/")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts, isURL
}

// normalizeRepo returns "owner/name" for any address in a repository, and "owner/*"
// for an owner's page. It does not validate: that is left to the caller.
func normalizeRepo(s string) string {
	parts, isURL := pathSegments(s)
	switch {
	case isURL && len(parts) == 1:
		parts = append(parts, "*")
	case isURL && parts[0] == "orgs":
		parts = []string{parts[1], "*"}
	case isURL:
		parts = parts[:2]
	}
	return strings.TrimSuffix(strings.Join(parts, "/"), ".git")
}

func parseRepo(s string) (string, error) {
	if repo := normalizeRepo(s); repoName.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q is not a repository; write owner/name, or paste its URL", s)
}

// ParseRepoOrOwner takes owner/name, owner/*, or the URL of either.
func ParseRepoOrOwner(s string) (string, error) {
	if repo := normalizeRepo(s); repoName.MatchString(repo) || wholeOwner.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q is not a repository; write owner/name or owner/*, or paste its URL", s)
}

func parseRepoPattern(s string) (string, error) {
	if repo := normalizeRepo(s); repoPattern.MatchString(repo) {
		return repo, nil
	}
	return "", fmt.Errorf("%q can match no repository; write owner/name, with * for any text", s)
}

// ParseLogin takes a login, @login, or the URL of a profile.
func ParseLogin(s string) (string, error) {
	parts, _ := pathSegments(s)
	if len(parts) == 1 && loginName.MatchString(parts[0]) {
		return parts[0], nil
	}
	return "", fmt.Errorf("%q is not a GitHub login, such as octocat", s)
}

// parseAuthor is looser than ParseLogin, for globs and "dependabot[bot]".
func parseAuthor(s string) (string, error) {
	parts, _ := pathSegments(s)
	if len(parts) == 1 && parts[0] != "" && !strings.Contains(parts[0], " ") {
		return parts[0], nil
	}
	return "", fmt.Errorf("%q can match no author; write a GitHub login, with * for any text", s)
}

// parseTeam takes org/slug, @org/slug, or the URL of a team's page.
func parseTeam(s string) (string, error) {
	parts, isURL := pathSegments(s)
	if isURL && len(parts) >= 4 && parts[0] == "orgs" && parts[2] == "teams" {
		parts = []string{parts[1], parts[3]}
	}
	if team := strings.Join(parts, "/"); repoName.MatchString(team) {
		return team, nil
	}
	return "", fmt.Errorf("%q is not a GitHub team; write org/slug", s)
}

func parseBranch(s string) (string, error) { return parseText(strings.TrimPrefix(s, "refs/heads/")) }
