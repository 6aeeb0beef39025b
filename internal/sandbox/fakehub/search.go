package fakehub

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// searchLag is how long a change takes to reach the search index.
const searchLag = 45 * time.Second

// searchIssues finds the issues and pull requests that the token can see, the last updated
// first. It knows the qualifiers is, involves, review-requested and updated:>=.
func searchIssues(c *call) reply {
	terms := strings.Fields(c.query("q"))
	namesType := slices.Contains(terms, "is:issue") || slices.Contains(terms, "is:pull-request") || slices.Contains(terms, "is:pr")
	if c.token.Scopes == nil && !namesType {
		return refuse(http.StatusUnprocessableEntity, "Query must include 'is:issue' or 'is:pull-request'")
	}
	var found []*Issue
	for _, r := range filter(c.hub.repos, func(r *Repo) bool { return c.access(r) != noAccess }) {
		found = append(found, filter(r.issues, func(i *Issue) bool {
			indexed := i.visible() && time.Since(i.updated) >= searchLag
			return indexed && !slices.ContainsFunc(terms, func(term string) bool { return !i.matches(term) })
		})...)
	}
	page := paginate(c, sortedBy(found, "updated", false))
	return ok(object{"total_count": len(found), "incomplete_results": false, "items": mapSlice(page, (*Issue).json)})
}

func (i *Issue) matches(term string) bool {
	qualifier, value, _ := strings.Cut(term, ":")
	switch qualifier {
	case "is":
		if i.pull != nil {
			return oneOf(value, i.stateName(), "pr", "pull-request")
		}
		return oneOf(value, i.stateName(), "issue")
	case "involves":
		return i.involved()[lower(value)] != ""
	case "review-requested":
		return i.pull != nil && slices.Contains(i.pull.askedForReview(), lower(value))
	case "updated":
		since, err := time.Parse(">="+time.RFC3339, value)
		return err == nil && !i.updated.Before(since)
	default:
		return false
	}
}
