package why

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/item"
)

// ErrAddress is returned for text that names nothing which could page.
var ErrAddress = errors.New(card.WhyUsage)

// An address is what a text asks about.
type address struct {
	repo   string // "owner/name" in lower case, or only the name; empty for an item's id or a bare advisory
	kind   pageKind
	number int64  // of a thread, a run, a job or a workflow
	key    string // an item's id, an advisory's id or the start of a commit
}

// A pageKind is a kind of page on GitHub.
type pageKind int

const (
	repoPage pageKind = iota // also any page that is none of the others
	threadPage
	runPage
	jobPage
	workflowPage // without a number: any workflow
	deploymentsPage
	commitPage
	alertsPage
	advisoryPage
	itemPage
)

// pagePatterns match what follows "owner/name/". The first that matches counts.
var pagePatterns = []struct {
	kind    pageKind
	pattern *regexp.Regexp
}{
	{kind: threadPage, pattern: regexp.MustCompile(`^(?:issues|pulls?|discussions)/(?P<number>\d{1,9})\b`)},
	{kind: runPage, pattern: regexp.MustCompile(`^actions/runs/(?P<number>\d{1,18})\b`)},
	{kind: jobPage, pattern: regexp.MustCompile(`^(?:runs|actions/jobs|check-runs)/(?P<number>\d{1,18})\b`)},
	{kind: workflowPage, pattern: regexp.MustCompile(`^actions(?:/workflows/(?P<number>\d{1,18})$|/|$)`)},
	{kind: deploymentsPage, pattern: regexp.MustCompile(`^deployments\b`)},
	{kind: commitPage, pattern: regexp.MustCompile(`^commits?/(?P<key>[0-9a-f]{7,64})\b`)},
	{kind: advisoryPage, pattern: regexp.MustCompile(`^security[/-]advisories/(?P<key>[\w-]+)`)},
	{kind: alertsPage, pattern: regexp.MustCompile(`^(?:security|dependabot|code-scanning|secret-scanning|network/alerts?)(?:/|$)`)},
}

var (
	itemID      = regexp.MustCompile(`(?:^|[\s=])(i[0-9a-f]{15})\b`)
	advisoryID  = regexp.MustCompile(`(?:^|\s|/advisories/)(ghsa(?:-\w{4}){3})\b`)
	punctuation = regexp.MustCompile("[\\s<>()\\[\\]{}\"'`“”‘’«»„,;|]+")
	spacedSlash = regexp.MustCompile(` ?/ | /`)
	// site matches a URL's start. An owner's name has no dot or colon, which tells a bare host from one.
	site     = regexp.MustCompile(`^(?:[a-z+]+://[^/]+/|[^/@]+@[^/:]+:|[^/]*[.:][^/]*/|/)(?:api/v3/)?(?:repos/)?`)
	repoPath = regexp.MustCompile(`^([\w-]+/[\w.-]+)(?:@([0-9a-f]{7,64})|/([^?#]*))?`)
	// threadNumber matches "#12", or a number that follows a word and ends the text.
	threadNumber = regexp.MustCompile(`# ?(\d{1,9})\b| (\d{1,9})$`)
	topicName    = regexp.MustCompile(`(?:^| )([\w.-]+)#(\d{1,9})\b`) // as in "shop#12"
)

// parseAddress returns the addresses that a text may mean, the likeliest first. It reads
// URLs and names as GitHub and pager print them, even with other words around them.
func parseAddress(text string) []address {
	text = punctuation.ReplaceAllString(strings.ToLower(item.NormalizeSpaces(text)), " ")
	text = strings.TrimSpace(text)
	if match := itemID.FindStringSubmatch(text); match != nil {
		return []address{{kind: itemPage, key: match[1]}}
	}
	var addresses []address
	for _, path := range repoPaths(text) {
		if a, ok := parsePath(path); ok {
			addresses = append(addresses, a.withThreadNumber(text))
		}
	}
	if match := advisoryID.FindStringSubmatch(text); match != nil {
		// github.com/advisories/GHSA-… looks like a repository, and is none.
		addresses = slices.DeleteFunc(addresses, func(a address) bool { return a.kind == repoPage })
		addresses = append(addresses, address{kind: advisoryPage, key: match[1]})
	}
	if match := topicName.FindStringSubmatch(text); match != nil {
		addresses = append(addresses, address{repo: match[1], kind: threadPage, number: parseNumber(match[2])})
	}
	return addresses
}

// repoPaths returns the words of a text that may begin with "owner/name", those from URLs first.
func repoPaths(text string) []string {
	var urls, names, guesses []string
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "://") {
			urls = append(urls, site.ReplaceAllString(word, ""))
		}
	}
	for word := range strings.FieldsSeq(spacedSlash.ReplaceAllString(text, "/")) {
		names = append(names, site.ReplaceAllString(word, ""))
		if _, rest, ok := strings.Cut(word, "/"); ok {
			guesses = append(guesses, rest) // the first part may be a host without a dot
		}
	}
	return slices.Concat(urls, names, guesses)
}

// parsePath reads "owner/name" and whatever follows it in a URL's path.
func parsePath(path string) (address, bool) {
	match := repoPath.FindStringSubmatch(strings.TrimRight(path, ".:!?*"))
	if match == nil {
		return address{}, false
	}
	repo := strings.TrimSuffix(match[1], ".git")
	if commit := match[2]; commit != "" {
		return address{repo: repo, kind: commitPage, key: commit}, true
	}
	rest := strings.TrimSuffix(match[3], "/")
	for _, p := range pagePatterns {
		groups := p.pattern.FindStringSubmatch(rest)
		if groups == nil {
			continue
		}
		a := address{repo: repo, kind: p.kind}
		if i := p.pattern.SubexpIndex("number"); i >= 0 {
			a.number = parseNumber(groups[i])
		}
		if i := p.pattern.SubexpIndex("key"); i >= 0 {
			a.key = groups[i]
		}
		return a, true
	}
	return address{repo: repo}, true
}

// withThreadNumber joins a bare repository with a number elsewhere in the text,
// as in "acme/shop #12" or "Issue #12 · acme/shop".
func (a address) withThreadNumber(text string) address {
	if match := threadNumber.FindStringSubmatch(text); match != nil && a.kind == repoPage {
		a.kind = threadPage
		a.number = parseNumber(match[1] + match[2]) // one of the two is empty
	}
	return a
}

// parseNumber reads digits that a pattern has checked. It is zero for none.
func parseNumber(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
