package github

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"github.com/pager/pager/internal/truncate"
	"github.com/pager/pager/item"
)

// An advisory is a repository security advisory in JSON. Never add a field for "summary"
// or "description": they tell of a vulnerability that is not yet public.
type advisory struct {
	GHSA       string    `json:"ghsa_id"`
	URL        string    `json:"html_url"`
	State      string    `json:"state"`
	Severity   string    `json:"severity"`
	Author     user      `json:"author"`
	Submission *struct{} `json:"submission"` // set if it began as a private report
	Created    timestamp `json:"created_at"`
	Updated    timestamp `json:"updated_at"`
}

func (a advisory) changedAt() time.Time { return newest(a.Created, a.Updated) }

func (a advisory) signal(repo item.Repo, seq int64) item.Signal {
	state := item.AdvisoryState{Stamp: item.Stamp{At: a.changedAt(), Seq: seq}, URL: a.URL}
	if a.Severity != "" {
		state.Severity = severity(a.Severity)
	}
	if a.State == "published" || a.State == "closed" || a.State == "withdrawn" {
		state.Ended = item.Verb(a.State)
	}
	return item.Signal{Kind: item.KindAdvisory, Repo: repo, Facts: item.Facts{
		Advisory: &item.Advisory{GHSA: truncate.Runes(a.GHSA, 40), State: state},
	}}
}

func (p *payload) advisorySignals() []item.Signal {
	a := p.Advisory
	if p.Action == "published" {
		a.State = "published"
		return []item.Signal{a.signal(p.Repository.repo(), item.SeqEnd)}
	}
	s := a.signal(p.Repository.repo(), item.SeqFirst)
	s.Advisory.Report = item.Activity{
		Stamp: item.Stamp{At: cmp.Or(a.Created, a.Updated).Time},
		Verb:  item.Opened,
		By:    cmp.Or(a.Author, p.Sender).actor(""),
	}
	return []item.Signal{s}
}

// readAdvisory reads an advisory again. No webhook tells that a report was closed, so this
// is the only way to learn it.
func (c *Client) readAdvisory(ctx context.Context, it item.Item) ([]item.Signal, error) {
	at := time.Now()
	a, err := get[advisory](ctx, c, inRepo(it.Repo, "/security-advisories/%s", url.PathEscape(it.Advisory.GHSA)))
	if err != nil {
		return nil, err
	}
	return fromAPI(a.signal(it.Repo, item.SeqRead(at))), nil
}
