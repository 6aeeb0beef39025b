package github

import (
	"testing"
	"time"

	"github.com/pager/pager/item"
)

func TestAnEventIsNoNewsIfItsWebhookWasDatedASecondEarlier(t *testing.T) {
	dated := time.Now().Truncate(time.Second)
	request := item.Entry{Activity: item.Activity{Stamp: item.Stamp{At: dated}, Verb: item.Assigned, Target: "owner"}}
	for later, want := range map[time.Duration]int{time.Second: 0, time.Minute: 1} {
		r := &threadReader{
			poller: &poller{}, thread: &thread{}, state: make([]item.Signal, 1),
			stored: item.Thread{Timeline: item.Timeline{request}},
		}
		r.addIssueEvents([]issueEvent{{Event: "assigned", Created: timestamp{dated.Add(later)}, Assignee: user{Login: "Owner"}}})
		if len(r.events) != want {
			t.Errorf("an event %v after the webhook gives %d events, want %d", later, len(r.events), want)
		}
	}
}
