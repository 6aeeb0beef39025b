package contract

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/github"
)

// listingLag is how late pager allows a change to show in a listing.
const listingLag = 30 * time.Second

// pager makes all its calls by a repository's id.
func TestGitHubTakesEveryMethodAtARepositorysID(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		issue := fmt.Sprintf("/repositories/%d/issues/%d", r.info.ID, r.openIssue().Number)
		r.wantSuccess(r.atRoot("GET", issue, nil))
		r.wantSuccess(r.atRoot("POST", issue+"/labels", fields{"labels": []string{"bug"}}))
		r.wantSuccess(r.atRoot("DELETE", issue+"/labels/bug", nil))
		r.wantSuccess(r.atRoot("PATCH", issue, fields{"state": "closed"}))
		r.wantSuccess(r.atRoot("PUT", issue+"/lock", fields{"lock_reason": "resolved"}))
	})
}

func TestGitHubsListOfIssuesIsUnchangedAndFreeUntilSomeoneComments(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		issue := r.openIssue()
		time.Sleep(listingLag)
		listIf := func(etag string) response {
			header := r.authorized()
			header.Set("If-None-Match", etag)
			return r.send("GET", r.api+"/repos/"+r.name+"/issues?state=all&sort=updated&per_page=1", header, nil)
		}
		first := listIf(`"none"`)
		again := listIf(first.header.Get("ETag"))
		before, after := first.header.Get("X-RateLimit-Used"), again.header.Get("X-RateLimit-Used")
		if again.status != http.StatusNotModified || after != before {
			r.Errorf("the answer is %d, and the calls used went from %s to %s", again.status, before, after)
		}
		r.comment(issue)
		r.within(listingLag, "the list changed", func() bool { return listIf(first.header.Get("ETag")).status == http.StatusOK })
	})
}

// Polling finds only what moves updated_at, and asks separately about checks.
func TestGitHubMovesAPullRequestsUpdatedAtForAllButChecks(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		pull := r.openPull()
		updated := func() time.Time { return get[thread](r, "/issues/%d", pull.Number).Updated }
		wantMoved := func(cause string, do func()) {
			before := updated()
			do()
			r.within(listingLag, cause+" moved updated_at", func() bool { return updated().After(before) })
		}

		before := updated()
		r.post(fields{"context": "contract", "state": "failure"}, "/statuses/%s", pull.Head.SHA)
		time.Sleep(10 * time.Second)
		if !updated().Equal(before) {
			r.Error("a commit status moved updated_at")
		}
		wantMoved("a comment", func() { r.comment(pull) })
		wantMoved("a review", func() { r.post(fields{"event": "COMMENT", "body": "A review"}, "/pulls/%d/reviews", pull.Number) })
		wantMoved("a label", func() { r.post(fields{"labels": []string{"bug"}}, "/issues/%d/labels", pull.Number) })
		wantMoved("an assignment", func() { r.post(fields{"assignees": []string{r.login}}, "/issues/%d/assignees", pull.Number) })
		wantMoved("a push", func() { r.commit(pull.Head.Ref, uniqueName(), "Another change\n") })
		wantMoved("an edit", func() { r.wantSuccess(r.call("PATCH", fields{"body": "Edited"}, "/pulls/%d", pull.Number)) })
		wantMoved("closing", func() { r.wantSuccess(r.call("PATCH", fields{"state": "closed"}, "/pulls/%d", pull.Number)) })
	})
}

func TestGitHubListsAnAssignmentWithItsAssigner(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		type event struct {
			Event    string
			Issue    thread
			Assigner struct{ Login string }
		}
		issue := r.openIssue()
		r.post(fields{"assignees": []string{r.login}}, "/issues/%d/assignees", issue.Number)
		r.within(listingLag, "it was the newest event", func() bool {
			events := get[[]event](r, "/issues/events?per_page=1")
			return slices.ContainsFunc(events, func(e event) bool {
				return e.Event == "assigned" && e.Issue.Number == issue.Number && e.Assigner.Login == r.login
			})
		})
	})
}

// After a call that got no answer, pager looks for its marker before it posts again.
func TestGitHubListsANewCommentAtOnceWithItsHiddenMarker(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		const text = "A reply\n\n<!-- pager 1234 -->"
		issue := r.openIssue()
		r.post(fields{"body": text}, "/issues/%d/comments", issue.Number)
		comments := get[[]struct{ Body string }](r, "/issues/%d/comments", issue.Number)
		if len(comments) != 1 || comments[0].Body != text {
			r.Errorf("the comments are %q", comments)
		}
	})
}

func TestGitHubRefusesInTheWordsThatPagerLooksFor(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		pull := r.openPull()
		r.wantRefusal(r.call("DELETE", nil, "/issues/%d/labels/absent", pull.Number), 404, "Label does not exist")
		r.wantRefusal(r.call("POST", fields{"event": "APPROVE"}, "/pulls/%d/reviews", pull.Number), 422, "your own pull request")

		r.commit(pull.Head.Ref, uniqueName(), "Another change\n")
		time.Sleep(listingLag)
		r.wantRefusal(r.call("PUT", fields{"sha": pull.Head.SHA}, "/pulls/%d/merge", pull.Number), 409, "Head branch was modified")
	})
}

func TestGitHubGivesAPatchForTextAndNoneForABinaryFile(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		branch := r.newBranch()
		r.commit(branch, branch+".bin", "\x00\x01\x02")
		r.commit(branch, branch+".txt", "A line\n")
		files := get[[]struct{ Filename, Patch string }](r, "/pulls/%d/files", r.openPullFrom(branch).Number)
		if len(files) != 2 || files[0].Patch != "" || !strings.HasPrefix(files[1].Patch, "@@ ") {
			r.Errorf("the files are %q", files)
		}
	})
}

// Otherwise health would report a missing permission.
func TestGitHubSaysWhenAKindOfAlertIsTurnedOff(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		off := 0
		for _, scanner := range []string{"dependabot", "code-scanning", "secret-scanning"} {
			res := r.call("GET", nil, "/%s/alerts?state=open&per_page=1&hide_secret=true", scanner)
			if res.status == http.StatusOK {
				continue
			}
			off++
			if !github.IsOff(&github.Error{Status: res.status, Message: string(res.body)}) {
				r.Errorf("%s: the answer is %d: %s", scanner, res.status, res.body)
			}
		}
		if off == 0 {
			r.Skip("all three are turned on")
		}
	})
}

func TestGitHubTakesHEADForTheDefaultBranchsHead(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		if got, want := get[struct{ SHA string }](r, "/commits/HEAD/status").SHA, r.headOf(r.info.DefaultBranch); got != want {
			r.Errorf("the statuses are those of %s, want %s", got, want)
		}
	})
}

// Following searches ten minutes back, from a time that is given to the second.
func TestGitHubsSearchIsLessThanTenMinutesBehind(t *testing.T) {
	withScratchRepo(t, func(r *scratchRepo) {
		issue := r.openIssue()
		isFoundSince := func(since time.Time) bool {
			terms := []string{"is:issue", "involves:" + r.login, "updated:>=" + since.UTC().Format(time.RFC3339)}
			res := r.atRoot("GET", "/search/issues?q="+url.QueryEscape(strings.Join(terms, " ")), nil)
			found := decode[struct{ Items []thread }](r.service, res).Items
			return slices.ContainsFunc(found, func(t thread) bool { return t.Number == issue.Number })
		}
		r.within(10*time.Minute, "it was found", func() bool { return isFoundSince(issue.Updated) })
		if isFoundSince(issue.Updated.Add(time.Minute)) {
			r.Error("the search does not go by the time of day")
		}
	})
}
