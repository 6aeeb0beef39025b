package why

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pager/pager/item"
)

// ErrAddress is returned for text that names nothing which could page.
var ErrAddress = errors.New("give the address of an issue, pull request, discussion, run, commit, " +
	"security alert, advisory or repository, or owner/name#12, or an item's id")

// An address is what a text asks about.
type address struct {
	repo   string // "owner/name" in lower case, or only the name; empty for an item's id or a bare advisory
	page   page
	number int64  // of a thread, a run, a job or a workflow
	key    string // an item's id, an advisory's id or the start of a commit
}

// A page is a kind of page on GitHub.
type page int

const (
	repoPage page = iota // also any page that is none of the others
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
	page    page
	pattern *regexp.Regexp
}{
	{threadPage, regexp.MustCompile(`^(?:issues|pulls?|discussions)/(?P<number>\d{1,9})\b`)},
	{runPage, regexp.MustCompile(`^actions/runs/(?P<number>\d{1,18})\b`)},
	{jobPage, regexp.MustCompile(`^(?:runs|actions/jobs|check-runs)/(?P<number>\d{1,18})\b`)},
	{workflowPage, regexp.MustCompile(`^actions(?:/workflows/(?P<number>\d{1,18})$|/|$)`)},
	{deploymentsPage, regexp.MustCompile(`^deployments\b`)},
	{commitPage, regexp.MustCompile(`^commits?/(?P<key>[0-9a-f]{7,64})\b`)},
	{advisoryPage, regexp.MustCompile(`^security[/-]advisories/(?P<key>[\w-]+)`)},
	{alertsPage, regexp.MustCompile(`^(?:security|dependabot|code-scanning|secret-scanning|network/alerts?)(?:/|$)`)},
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

// parseAddress returns the ways to read a text, the likeliest first, or none. It
// takes what GitHub and pager print, with whatever was copied along.
func parseAddress(text string) []address {
	text = punctuation.ReplaceAllString(strings.ToLower(item.NormalizeSpaces(text)), " ")
	text = strings.TrimSpace(text)
	if match := itemID.FindStringSubmatch(text); match != nil {
		return []address{{page: itemPage, key: match[1]}}
	}
	var readings []address
	for _, path := range repoPaths(text) {
		if a, ok := parsePath(path); ok {
			readings = append(readings, a.withThreadNumber(text))
		}
	}
	if match := advisoryID.FindStringSubmatch(text); match != nil {
		// github.com/advisories/GHSA-… looks like a repository, and is none.
		readings = slices.DeleteFunc(readings, func(a address) bool { return a.page == repoPage })
		readings = append(readings, address{page: advisoryPage, key: match[1]})
	}
	if match := topicName.FindStringSubmatch(text); match != nil {
		readings = append(readings, address{repo: match[1], page: threadPage, number: number(match[2])})
	}
	return readings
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

func parsePath(path string) (address, bool) {
	match := repoPath.FindStringSubmatch(strings.TrimRight(path, ".:!?*"))
	if match == nil {
		return address{}, false
	}
	repo, commit, rest := strings.TrimSuffix(match[1], ".git"), match[2], strings.TrimSuffix(match[3], "/")
	if commit != "" {
		return address{repo: repo, page: commitPage, key: commit}, true
	}
	for _, p := range pagePatterns {
		groups := p.pattern.FindStringSubmatch(rest)
		if groups == nil {
			continue
		}
		a := address{repo: repo, page: p.page}
		if i := p.pattern.SubexpIndex("number"); i >= 0 {
			a.number = number(groups[i])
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
	if match := threadNumber.FindStringSubmatch(text); match != nil && a.page == repoPage {
		a.page, a.number = threadPage, number(match[1]+match[2])
	}
	return a
}

// number reads digits that a pattern has checked. It is zero for none.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}
