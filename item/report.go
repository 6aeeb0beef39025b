package item

import "time"

// A Report is a text from the control repository, for people to read. It leaves
// the inbox by itself after a week.
type Report struct {
	Name  string    `json:"name"` // tells it from the others
	Title string    `json:"title"`
	Text  string    `json:"text"`
	At    time.Time `json:"at"` // when its week began
}

// Signal returns the signal that makes a report.
func (r Report) Signal() Signal { return Signal{Kind: KindReport, Facts: Facts{Report: &r}} }

// key is hashed into the item's id, so its spelling must never change.
func (r Report) key(Repo) string     { return r.Name }
func (r Report) merge(Report) Report { return r }
func (Report) url(Repo) string       { return "" }
func (Report) buttons(Item) []Offer  { return nil }

// restartedAt returns the report, if there is one, with its week starting at the given time.
func (r *Report) restartedAt(at time.Time) *Report {
	if r == nil {
		return nil
	}
	kept := *r
	kept.At = at.UTC()
	return &kept
}

func (r Report) need(_ Item, now time.Time) Need {
	end := r.At.Add(7 * day)
	if !end.After(now) {
		return Need{Ended: true, Reason: Because(ReasonReportExpired)}
	}
	return Need{Open: true, Silent: true, Reason: Because(ReasonReport), Next: Wake{At: end, Step: StepLater}}
}
